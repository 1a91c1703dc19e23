"""Progress through a loop whose steps are long jobs themselves."""

from collections.abc import Iterator

from tagseg.progress import Progress


def ticks(progress: Progress, stage: str, total: int, step: int = 1) -> Iterator[tuple[int, Progress]]:
    """A range that reports itself. With each number comes a callback for that step's inner job.

    The callback repeats the loop's report, so that the inner job can be cancelled and the bar doesn't jump.
    """

    def tick(*_: object) -> None:
        progress(stage, done, total)

    for done in range(0, total, step):
        tick()
        yield done, tick
