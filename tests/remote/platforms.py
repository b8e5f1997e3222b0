"""Stand-ins for the three platforms, on loopback, with their requests, errors and limits."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

from websockets.asyncio.server import serve

from tests.remote import feishu_wire
from tests.support.resident import until
from tests.support.site import Site


class Platform:
    def __init__(self, site, socket_url):
        self.site, self.socket_url, self.socket = site, socket_url, None
        self.sent, self.faults = [], []
        """Each message as (account, text, buttons). A fault, such as 'busy' or 'down', answers the next send."""

    def texts(self, account="7"):
        return [text for to, text, _ in self.sent if to == account]

    async def shows(self, words):
        return await until(lambda: next((text for text in self.texts() if words in text), None))

    async def connected(self, socket):
        pass


class Telegram(Platform):
    def start(self):
        self.updates, self.offsets, self.said = [], [], set()
        for method in ("getUpdates", "sendMessage", "editMessageText", "answerCallbackQuery"):
            self.site.pages[f"/bot1:secret/{method}"] = lambda asked, method=method: getattr(self, method)(
                json.loads(asked.body)
            )
        return {"telegram": {"token": "1:secret", "base_url": self.site.url}}

    def getUpdates(self, body):
        time.sleep(0.03)
        self.offsets.append(body["offset"])
        for each in list(self.updates):
            if each["update_id"] < body["offset"] and not each.pop("again", False):
                self.updates.remove(each)  # confirmed, and so forgotten
        return {"ok": True, "result": list(self.updates)}

    def sendMessage(self, body):
        if fault := self.faults and self.faults.pop(0):
            if fault == "blocked":
                return 403, {}, {"ok": False, "error_code": 403, "description": "bot was blocked by the user"}
            busy = {"ok": False, "error_code": 429, "parameters": {"retry_after": 17}}
            return (429, {}, busy) if fault == "busy" else (502, {}, "Bad Gateway")
        if "parse_mode" in body or len(body["text"].encode("utf-16-le")) > 2 * 4096:
            return 400, {}, {"ok": False, "error_code": 400, "description": "message is too long"}
        buttons = [
            each["callback_data"] for each in body.get("reply_markup", {"inline_keyboard": [[]]})["inline_keyboard"][0]
        ]
        self.sent.append((body["chat_id"], body["text"], buttons))
        return {"ok": True, "result": {"message_id": len(self.sent) - 1}}

    def editMessageText(self, body):
        self.sent[body["message_id"]] = (body["chat_id"], body["text"], [])
        return {"ok": True, "result": True}

    def answerCallbackQuery(self, body):
        return {"ok": True, "result": True}

    async def say(self, text, number, account="7", private=True, **more):
        message = {"chat": {"id": int(account), "type": "private" if private else "group"}, "text": text, **more}
        self.updates.append({"update_id": number, "message": message, "again": number in self.said})
        self.said.add(number)

    async def press(self, command, number, account="7"):
        self.updates.append(
            {"update_id": number, "callback_query": {"id": "q", "from": {"id": int(account)}, "data": command}}
        )


class Feishu(Platform):
    def start(self):
        self.acknowledged = 0
        self.site.pages["/callback/ws/endpoint"] = {
            "code": 0,
            "data": {"URL": f"{self.socket_url}/?device_id=1&service_id=5"},
        }
        self.site.pages["/open-apis/auth/v3/tenant_access_token/internal"] = {
            "code": 0,
            "tenant_access_token": "t",
            "expire": 7200,
        }
        self.site.pages["/open-apis/im/v1/messages"] = self.message
        return {"feishu": {"app_id": "cli", "app_secret": "secret", "base_url": self.site.url}}

    def message(self, asked):
        if fault := self.faults and self.faults.pop(0):
            return (
                (429, {"x-ogw-ratelimit-reset": 17}, {"code": 99991400})
                if fault == "busy"
                else (502, {}, "Bad Gateway")
            )
        body, number = json.loads(asked.body), asked.path.partition("/messages/")[2]
        if asked.headers["authorization"] != "Bearer t" or len(asked.body) > 30_000:
            return 400, {}, {"code": 230025, "msg": "refused"}
        text, *actions = json.loads(body["content"])["elements"]
        assert text["text"]["tag"] == "plain_text"
        shown = (text["text"]["content"], [each["value"]["command"] for row in actions for each in row["actions"]])
        if number:
            self.sent[int(number)] = (self.sent[int(number)][0], *shown)
        else:
            self.site.pages[f"/open-apis/im/v1/messages/{len(self.sent)}"] = self.message
            self.sent.append((body["receive_id"], *shown))
        return {"code": 0, "data": {"message_id": str(len(self.sent) - 1)}}

    async def connected(self, socket):
        self.socket = socket
        async for data in socket:
            fields = feishu_wire.fields_of(data)
            if fields[feishu_wire.SEQUENCE] == [7] and fields[feishu_wire.SERVICE] == [5]:
                self.acknowledged += fields[feishu_wire.PAYLOAD] == [b'{"code": 200}']

    async def _event(self, kind, event, number):
        await until(lambda: self.socket and self.socket.close_code is None)
        data, before = (
            json.dumps({"header": {"event_type": kind, "event_id": f"e{number}"}, "event": event}).encode(),
            self.acknowledged,
        )
        for seq, half in ((1, data[30:]), (0, data[:30])):
            await self.socket.send(feishu_wire.data(half, type="event", message_id=str(number), sum="2", seq=str(seq)))
        await until(lambda: self.acknowledged > before)

    async def say(self, text, number, account="7", private=True, kind="text"):
        message = {"message_id": f"om{number}", "chat_type": "p2p" if private else "group", "message_type": kind}
        event = {
            "sender": {"sender_id": {"open_id": account}},
            "message": message | {"content": json.dumps({"text": text} if kind == "text" else text)},
        }
        await self._event("im.message.receive_v1", event, number)

    async def press(self, command, number, account="7"):
        await self._event(
            "card.action.trigger", {"operator": {"open_id": account}, "action": {"value": {"command": command}}}, number
        )


class WeCom(Platform):
    def start(self):
        return {"wecom": {"bot_id": "bot", "secret": "secret", "url": self.socket_url}}

    async def connected(self, socket):
        lapsed = False
        async for data in socket:
            asked, code = json.loads(data), 0
            if asked["cmd"] == "aibot_subscribe":
                code, self.socket = (
                    (0, socket) if asked["body"] == {"bot_id": "bot", "secret": "secret"} else (853000, None)
                )
            elif lapsed:
                code = 846609
            elif fault := self.faults and self.faults.pop(0):
                code = {"busy": 45009, "down": -1, "lapsed": 846609}[fault]
                lapsed = fault == "lapsed"
            elif asked["cmd"] == "aibot_send_msg":
                fence, _, rest = (content := asked["body"]["markdown"]["content"]).partition("\n")
                assert (fence not in rest.removesuffix(fence), len(content.encode()) <= 20480) == (True, True)
                self.sent.append((asked["body"]["chatid"], rest.removesuffix(f"\n{fence}"), []))
            await socket.send(json.dumps({"headers": asked["headers"], "errcode": code, "errmsg": "as asked"}))

    async def say(self, text, number, account="7", private=True):
        await until(lambda: self.socket and self.socket.close_code is None)
        body = {
            "msgid": str(number),
            "chattype": "single" if private else "group",
            "from": {"userid": account},
            "text": {"content": text},
        }
        await self.socket.send(json.dumps({"cmd": "aibot_msg_callback", "headers": {"req_id": "r"}, "body": body}))
        await asyncio.sleep(0)

    press = say


@asynccontextmanager
async def standing_in(kind):
    with Site() as site:
        platform = kind(site, "")
        async with serve(platform.connected, "127.0.0.1", 0) as server:
            platform.socket_url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            yield platform
