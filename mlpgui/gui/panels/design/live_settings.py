"""The rate, momentum and epochs on their own, for a lesson without the left column."""

from PySide6.QtGui import QHideEvent, QShowEvent

from mlpgui.gui.kit.fields import FormAcross
from mlpgui.gui.kit.widgets import column
from mlpgui.gui.panels.design.setting_field import SettingField
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench
from mlpgui.training.settings import LIVE_SETTINGS
from mlpgui.training.settings.catalogue import SETTINGS


class LiveSettings(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        form = FormAcross()
        self._fields = [SettingField(form, self.document, SETTINGS[name]) for name in LIVE_SETTINGS]
        self.setLayout(column(form, margin=8))
        self.follow(self._refresh, self.document.changed)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        # Text that was refused must not block Start from out of sight.
        if self.isHidden():
            self._refresh()

    def _refresh(self) -> None:
        for field in self._fields:
            field.refresh(self.document.design, wanted=not self.isHidden())
