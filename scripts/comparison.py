from pathlib import Path

from vopo.evaluation.comparison import Trials, tabulate_trials
from vopo.figures.comparison import draw_comparison
from vopo.figures.gallery import open_gallery
from vopo.figures.settings import FigureStyle
from vopo.outcomes.scores import Metric
from vopo.records import load_record


def main(trials: list[Path], metric: Metric, style: FigureStyle, folder: Path) -> None:
    ways = [load_record(path, Trials) for path in trials]
    every_trial, by_way = tabulate_trials({each.way: each.scores for each in ways}, metric.key)
    with open_gallery(folder, style=style) as gallery:
        draw_comparison(gallery, every_trial, by_way, metric)
