import nbtrain as nt
from tests.tables import blobs, train


def test_a_button_makes_the_new_run_and_shows_it():
    run = train(blobs(labels=("no", "yes")), "y", hidden=2, trainer="scg", epochs=5)
    explorer = nt.explore(run, "roc", threshold=0.2)
    buttons = [each for each in descendants(explorer) if getattr(each, "description", "") == "Adopt this threshold"]
    buttons[0].click()
    assert explorer.run.snapshot.problem.decoding.threshold == 0.2
    assert run.snapshot.problem.decoding.threshold is None
    explorer.close()


def descendants(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from descendants(child)
