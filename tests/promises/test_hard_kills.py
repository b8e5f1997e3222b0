from tests.support.faults import run_faults


def test_hard_kills_lose_nothing_and_double_nothing(terminal):
    faults, work = run_faults(terminal, kills=12, seed=1)
    assert faults == {}
    assert work["messages"] > 0
