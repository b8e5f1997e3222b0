"""Calendar files. The lab's clock starts on Monday 4 January 2027 at noon UTC."""


def event(*lines, uid="a", summary="Talk"):
    return "\n".join(["BEGIN:VEVENT", f"UID:{uid}", f"SUMMARY:{summary}", *lines, "END:VEVENT"])


def calendar(*parts):
    return "\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""]).replace("\n", "\r\n")


async def imported(lab, *parts, data=None):
    (file := lab.home / "workspace/given.ics").write_bytes(data or calendar(*parts).encode())
    return await lab.call("calendar_import", file=file)


async def listed(lab, key="start", start="2027-01-01", end="2027-12-31"):
    receipt = await lab.call("calendar_list", start=start, end=end)
    assert receipt.status == "done", receipt.summary
    return [row[key].removesuffix(":00Z") for row in receipt.result]
