"""What to do next, in a sentence or two, with the keys as the user has them."""

from typing import TYPE_CHECKING

from tagseg_app.tools import BOX, TAG, Tool

if TYPE_CHECKING:
    from tagseg_app.workspace import Workspace

_KEYS = {
    "accept": "accept",
    "background": "class.0",
    "box": "tool.box",
    "brush": "tool.brush",
    "grow": "grow",
    "interpolate": "interpolate",
    "least_certain": "least_certain",
    "shrink": "shrink",
    "tag": "tool.tag",
    "withdraw": "withdraw",
}


def next_step(work: "Workspace") -> str:
    """What the model says it lacks may hold a class's name, so it never passes through `format`."""
    document, review = work.document, work.review
    if not document.names:
        empty = "There are no images in this folder. Choose another with File > Open folder."
        return empty if document.scanned else "Looking for images…"
    if review.accepted is None and (review.outliner.in_charge or work.toolbox.tool is BOX):
        lack, advice = (review.outliner.problem, "") if review.outliner.problem else ("", _for_tumor(work))
    else:
        lack, advice = _for_bank(work)
    keys = {name: work.keymap.mention(id) for name, id in _KEYS.items()}
    return "\n\n".join(filter(None, (lack, advice.format(**keys))))


def _for_bank(work: "Workspace") -> tuple[str, str]:
    snapshot, tool = work.document.snapshot, work.toolbox.tool
    if not snapshot.classes:
        return "", (
            "Name what you are looking for: type it above, and press Enter.\n\n"
            "Already tagged? The File menu takes tags from subfolder names or a CSV file."
        )
    if work.review.accepted is not None:
        return "", "This mask is accepted. Painting corrects it; {withdraw} hands it back to the model."
    if tool is not TAG:
        return "", _for_tool(tool) + " Press {tag} to tag again."
    if work.learner.bank and work.review.is_volume:
        return "", "Tag more slices, or correct with {brush}. {accept} segments every slice, and accepts."
    if work.learner.bank:
        return "", "{least_certain} shows the least certain image. Correct with {brush}; {accept} accepts."
    lack = work.learner.next_step if snapshot.images else ""
    how = "Select thumbnails, and press a class's number to tag them; {background} for none of these."
    if work.document.slice_to_tag is not None:
        how = "Press a class's number to tag the slice on show; {background} for a slice with none of these."
    return lack or "", how


def _for_tool(tool: Tool) -> str:
    size = " {shrink} and {grow} set the size." * tool.sized
    return f"{tool.tip}{size}\n\nNumber keys choose the class."


def _for_tumor(work: "Workspace") -> str:
    outliner, subject = work.review.outliner, work.review.subject
    has_depth = subject is not None and subject.has_depth
    if work.toolbox.tool not in (TAG, BOX):
        between = " Press {interpolate} to interpolate." * has_depth
        return _for_tool(work.toolbox.tool) + between + " {accept} accepts the scan."
    if outliner.boxes and not work.tumors.model and (method := outliner.snapshot.tumor_method) != "default":
        return f"{method} must learn from an accepted mask first. This outline is the default method's."
    if outliner.boxes:
        return "Make the box hold the whole tumor. Correct with {brush}, and press {accept} to accept."
    if outliner.mask is not None:
        return (
            "The model searched this scan. Press {accept} to accept, or {box} to drag a box round the tumor."
        )
    find = "Scroll to the tumor's widest slice. " * has_depth
    return find + "Press {box}, and drag a box round the tumor.\n\nNot a tumor? Name classes above, and tag."
