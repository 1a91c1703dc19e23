"""Runs TagSeg, labelme or napari for `window_speed`, in that program's own interpreter.

It only sets the scene, on orders from standard input. Keys and the mouse arrive through X.
"""

import sys
from importlib.metadata import entry_points

from PySide6.QtCore import QSocketNotifier
from PySide6.QtWidgets import QApplication, QListView


def obey():
    order, number = input().split()
    window = QApplication.activeWindow()
    if order == "row":
        lists = filter(QListView.isVisible, window.findChildren(QListView))
        files = max(lists, key=lambda view: view.model().rowCount())
        files.setCurrentIndex(files.model().index(int(number), 0))
    else:
        window.commands["tool.brush"].trigger()
        window.work.toolbox.resize(int(number))


def run_taking_orders(program):
    event_loop = QApplication.exec

    def listening(*_):
        orders = QSocketNotifier(sys.stdin.fileno(), QSocketNotifier.Type.Read)
        orders.activated.connect(lambda: obey())
        return event_loop()

    QApplication.exec = listening
    entry_points(group="console_scripts")[program].load()()


def paint_in_napari(path, size):
    import napari
    import numpy as np
    from PIL import Image

    viewer, pixels = napari.Viewer(), np.asarray(Image.open(path))
    viewer.add_image(pixels)
    labels = viewer.add_labels(np.zeros(pixels.shape[:2], np.uint8))
    labels.mode, labels.brush_size = "paint", int(size)
    napari.run()


if __name__ == "__main__":
    del sys.argv[0]
    if sys.argv[0] == "napari":
        paint_in_napari(*sys.argv[1:])
    else:
        run_taking_orders(sys.argv[0])
