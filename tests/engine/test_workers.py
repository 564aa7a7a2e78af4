"""One pool of threads serves a run's search and every `map` within it."""

import threading

import pytest

import seqframe

DATA = [list("abcde")] * 2


def mine_with(task, threads, tasks):
    class Mapping:
        @seqframe.hookimpl
        def prune_candidates(self, run):
            assert run.map(task, range(tasks)) == list(range(tasks))

    return seqframe.mine(DATA, 2, algorithm="gsp", use=[Mapping()], threads=threads)


def test_every_map_of_a_search_uses_the_same_threads():
    seen, together = set(), threading.Barrier(3)

    def meet(number):
        seen.add(threading.current_thread())
        together.wait(timeout=30)
        return number

    assert len(mine_with(meet, threads=3, tasks=3)) == 31
    assert len(seen) == 3
    assert [thread for thread in seen if thread.is_alive()] == [threading.current_thread()]


@pytest.mark.parametrize(
    ("error", "reported"),
    [(KeyboardInterrupt, seqframe.Interrupted), (ValueError, seqframe.PluginError)],
)
def test_an_error_in_a_task_ends_the_run_and_its_threads(error, reported):
    def fail(number):
        if number == 5:
            raise error
        return number

    with pytest.raises(reported):
        mine_with(fail, threads=4, tasks=20)
    assert not [thread for thread in threading.enumerate() if thread.name == "seqframe"]


def test_a_search_with_nothing_to_share_starts_no_thread():
    others = []

    class Watching:
        @seqframe.hookimpl
        def prune_candidates(self):
            others.extend(each for each in threading.enumerate() if each.name == "seqframe")

    assert len(seqframe.mine(DATA, 2, use=[Watching()], threads=4)) == 31
    assert not others
