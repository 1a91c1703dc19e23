from tests.app.exporting import export, open_dialog


def test_the_dialog_says_what_is_lossy_and_exports_accepted_masks_alone(user, project_folder, tmp_path):
    user.start(project_folder)
    user.press("Return")
    user.settle()
    dialog = open_dialog(user)
    assert "lossy" not in dialog.note.text()
    dialog.format.setCurrentIndex(dialog.format.findData("yolo"))
    assert "lossy" in dialog.note.text()
    assert dialog.folder.text() == str(tmp_path / "images-yolo")
    dialog.scope.setCurrentText("Accepted only")
    export(user, tmp_path / "out", dialog)
    user.settle()
    assert "1 image (1 accepted)" in user.messages
    assert len(list(tmp_path.glob("out/labels/*.txt"))) == 1


def test_enter_exports(user, project_folder, tmp_path):
    user.start(project_folder)
    user.wait(open_dialog(user).isActiveWindow)
    user.press("Return")
    user.settle()
    assert len(list(tmp_path.glob("images-png/*.png"))) == 12


def test_no_command_can_end_an_export_by_starting_another(user, project_folder):
    user.start(project_folder)
    offered = [user.window.commands[id] for id in ("export_masks", "export_bank", "bank.sheet")]
    assert all(action.isEnabled() for action in offered)
    user.click(open_dialog(user).go)
    assert not any(action.isEnabled() for action in offered)
    user.settle()
