"""The TagSeg window. It wires parts together; the work is done by `tagseg`."""
