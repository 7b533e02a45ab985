"""The workbench: load a table, press Train, watch and steer the run, question the model, and take it away.

`controller` holds the table, the settings and the runs, each stepped by a `player` in a thread. `screen` draws
the controller from the event loop, through the header, the settings panel and a pane for each tab.
"""

from nbtrain.ui.workbench.handle import Workbench, workbench

__all__ = ["Workbench", "workbench"]
