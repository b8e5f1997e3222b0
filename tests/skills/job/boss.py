"""A stand-in for BOSS Zhipin, built from other people's notes on it. It tests Pulse, not the likeness."""

import itertools
import json
import threading
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from tests.support.site import Site

SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
PAGE = 3


def query(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def ok(data):
    return {"code": 0, "message": "Success", "zpData": data}


def dialog(words):
    return {"code": 1, "zpData": {"bizCode": 1, "bizData": {"chatRemindDialog": {"content": words}}}}


class Boss(Site):
    def __init__(self):
        super().__init__()
        self.jobs, self.threads, self.greeted, self.sent = {}, {}, [], []
        self.limit, self.notice, self.redirect, self.user_code, self.lazy_detail = 100, "", "", 0, False
        self.swallow = False
        """Messages are lost, and the recruiter happens to write the same words."""
        self.answering = threading.Event()
        """While it is clear, a send takes effect and gets no answer."""
        self.answering.set()
        self._ids = itertools.count(1)
        self.pages |= {
            "/web/geek/jobs": lambda _: self._page("search"),
            "/web/geek/chat": lambda _: self._page("chat"),
            "/web/user/": "扫码登录",
            "/web/user/safe/verify-slider": "<button>请完成验证</button>",
            "/wapi/zpuser/wap/getUserInfo.json": lambda _: {"code": self.user_code},
            "/wapi/zpgeek/search/joblist.json": self._list,
            "/wapi/zpgeek/job/detail.json": self._detail,
            "/wapi/zpgeek/friend/add.json": self._greet,
            "/wapi/zpchat/geek/historyMsg": self._history,
            "/threads": lambda _: list(self.threads.values()),
            "/send": self._send,
        }

    def __exit__(self, *_):
        self.answering.set()
        super().__exit__()

    def asked(self, path):
        return [each for each in self.requests if path in each.path]

    def post(self, key, title="后端工程师", pay="25-35K·14薪", text="Python, 验证码服务", city="上海"):
        self.jobs[key] = {"encryptJobId": key, "jobName": title, "salaryDesc": pay, "cityName": city, "text": text}
        self.jobs[key] |= {"brandName": f"公司{key}", "encryptBossId": f"boss-{key}", "areaDistrict": "浦东新区"}
        self.pages[f"/job_detail/{key}.html"] = lambda _: self._job(key)

    def write(self, key, text, *, card="", bar="", name="王女士", company=""):
        fresh = {"id": f"boss-{key}", "name": name, "company": company or f"公司{key}", "title": "后端工程师"}
        thread = self.threads.setdefault(fresh["id"], fresh | {"messages": []})
        thread |= {"unread": True, "bar": bar}
        self._add(thread, "friend", text, card)
        return thread

    def _add(self, thread, side, text, card=""):
        thread["messages"].append({"id": next(self._ids), "side": side, "text": text, "card": card})

    def _page(self, script, body="", **state):
        if self.redirect:
            return 302, {"location": self.redirect}, ""
        state = json.dumps(state | {"lazyDetail": self.lazy_detail})
        return f"<!doctype html><body>{body}<script>const site = {state}; {SCRIPT}; {script}()</script>"

    def _job(self, key):
        button = f'<a class="btn-startchat">{"继续沟通" if key in self.greeted else "立即沟通"}</a>'
        return self._page("job", f'{button}<div class="job-sec-text">{self.jobs[key]["text"]}</div>', job=key)

    def _list(self, request):
        end, jobs = int(query(request)["page"]) * PAGE, [job | {"text": ""} for job in self.jobs.values()]
        return ok({"hasMore": end < len(jobs), "jobList": jobs[end - PAGE : end]})

    def _detail(self, request):
        key = query(request)["id"]
        return ok({"jobInfo": {"encryptId": key, "postDescription": self.jobs[key]["text"]}})

    def _greet(self, request):
        if len(self.greeted) >= self.limit:
            return dialog("今日沟通人数已达上限，请明天再来")
        if self.notice and query(request)["sure"] == "0":
            return dialog(self.notice)
        self.greeted.append(query(request)["jobId"])
        self.answering.wait(60)
        return ok({})

    def _history(self, request):
        thread = self.threads[query(request)["bossId"]]
        thread["unread"] = False
        return ok(thread)

    def _send(self, request):
        body = json.loads(request.body)
        thread, what = self.threads[body["to"]], body.get("text") or body["verb"]
        self.sent.append((body["to"], what))
        self._add(thread, "friend" if self.swallow else "myself", {"resume": "附件简历已发送"}.get(what, what))
        if what in ("agree", "refuse"):
            thread["bar"] = ""
        self.answering.wait(60)
        return thread
