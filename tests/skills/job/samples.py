import json

from hypothesis import HealthCheck, settings

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
RESUME = "Ann Lee\nBackend engineer, six years of Python and PostgreSQL at Café Müller.\n后端工程师，负责支付系统。"


def material(request):
    return json.loads(request["messages"][-1]["content"])


def reader(request):
    """The cheap model. A posting matches if its description names Python; a message is read by its words."""
    given = material(request)
    if "postings" in given:
        fits = {each["id"]: "Python" in each["description"] for each in given["postings"]}
        return {"postings": [{"id": id, "match": it, "score": 90 * it, "reason": "Python."} for id, it in fits.items()]}
    if "tried" in given:
        return {"keywords": ["platform engineer"]}
    if "reply" in given:
        return {"topics": ["availability"] if "有空" in given["reply"] else []}
    if "unanswered" in given:
        said = " ".join(given["unanswered"])
        if "面试" in said:
            return {"intent": "interview", "topics": ["interview_time"], "interview": "2027-01-06T14:00"}
        topics, reply = ["pay"] * ("薪资" in said), "我今天下午有空" if "聊聊" in said else "六年 Python。\n谢谢"
        return {"intent": "resume" if "简历" in said else "question", "topics": topics, "reply": reply}
    if "posting" in given:
        return {"note": f"Dear {given['posting']['company']}"}
    return {"headline": "Backend engineer", "skills": ["Python"]}


def judged(model):
    return [each for request in model.sent("cheap") for each in material(request).get("postings", ())]


def greenhouse(number, title="Backend Engineer", place="Berlin", text="Python", **more):
    job = {"id": number, "title": title, "location": {"name": place}, "company_name": "Acme", "metadata": None}
    return job | {"absolute_url": f"https://jobs.example/{number}", "content": f"&lt;p&gt;{text}&lt;/p&gt;"} | more


async def on_greenhouse(lab, site, jobs, **settings):
    site.pages["/v1/boards/acme/jobs"] = lambda _: {"jobs": jobs}
    apis = dict.fromkeys(("greenhouse", "lever", "lever_eu", "ashby"), site.url)
    lab.configure(packs={"job": {"greenhouse": "acme", "apis": apis, "enough": 0} | settings})
    lab.model.script(reader, route="cheap")
    await lab.call("job_want", roles=["backend engineer"], places=["Berlin"], salary="70k EUR/year")


async def stages(lab):
    return {row["id"]: row["stage"] for row in (await lab.call("job_list", limit=0)).result}
