from pulse_tui.diagnostics.doctor import examine


async def test_the_doctor_tries_each_login_and_says_what_to_do_about_a_wrong_one(lab, box):
    accounts = {"home": box.account(), "work": box.account(password="not the password")}
    lab.configure(packs={"mail": {"accounts": accounts}}, browser={"executable": "none-such"})
    found = {each.name: each async for each in examine(lab.pulse.home, online=True)}
    assert (found["mail home"].status, found["mail work"].status) == ("ok", "failed")
    assert "refused the login" in found["mail work"].detail
    assert "password" in found["mail work"].remedy
    assert not [each async for each in examine(lab.pulse.home, online=False) if each.name.startswith("mail")]
