import os
import time

from pulse_tui.config.home import replace_file


def test_a_write_removes_only_the_drafts_that_dead_processes_left(tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    an_hour_ago = time.time() - 3600
    for name in (".0123456789ab.part", ".film.part"):
        (folder / name).touch()
        os.utime(folder / name, (an_hour_ago, an_hour_ago))
    (folder / ".ba9876543210.part").write_text("Another process is writing this.")
    replace_file(folder / "list.txt", b"Milk")
    assert sorted(os.listdir(folder)) == [".ba9876543210.part", ".film.part", "list.txt"]
