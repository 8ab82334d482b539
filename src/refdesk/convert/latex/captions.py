"""Which caption belongs to which table or picture."""

from ..document import Block, Caption, Code, Float, Heading, Picture, Table


def is_numbered_caption(block: Block) -> bool:
    return isinstance(block, Caption) and bool(block.label)


def _is_content(block: Block) -> bool:
    return isinstance(block, Table | Picture | Code)


def _is_table_caption(block: Block) -> bool:
    return isinstance(block, Caption) and block.label.lower().startswith("tab")


def gather_float(blocks: list[Block]) -> list[Block]:
    """Everything in a float environment belongs to one of its captions."""
    floats: list[Float] = []
    waiting: list[Block] = []
    above: Caption | None = None
    """The last caption, if it stands above what it describes."""
    for block in blocks:
        if isinstance(block, Float):
            if floats:
                floats[-1].blocks += waiting
            else:
                block.blocks[:0] = waiting
            floats.append(block)
            waiting, above = [], None
        elif isinstance(block, Caption) and block.label:
            if floats:
                kept = _share_of_earlier(waiting, above, block)
                floats[-1].blocks += waiting[:kept]
                del waiting[:kept]
            floats.append(Float(block.label, block.text, waiting))
            above = None if any(map(_is_content, waiting)) else block
            waiting = []
        else:
            waiting.append(block)
    if not floats:
        return blocks
    floats[-1].blocks += waiting
    _deal_out(floats)
    return [*floats]


def _deal_out(floats: list[Float]) -> None:
    """A row of captions above or below a row of as many tables or pictures pairs up with it."""
    holders = [whole for whole in floats if whole.blocks]
    if (
        len(holders) == 1
        and len(holders[0].blocks) == len(floats)
        and all(map(_is_content, holders[0].blocks))
    ):
        for whole, block in zip(floats, holders[0].blocks, strict=True):
            whole.blocks = [block]


def _share_of_earlier(between: list[Block], above: Caption | None, following: Caption) -> int:
    """How many of the blocks between two captions go with the first."""
    contents = [index for index, block in enumerate(between) if _is_content(block)]
    if not above:
        return contents[0] if contents else 0  # Only its notes.
    if _is_table_caption(above) and not _is_table_caption(following):
        return next((index for index in contents[1:] if isinstance(between[index], Picture)), len(between))
    return len(between)


def gather_box(blocks: list[Block]) -> list[Block]:
    """A box that holds both a caption and its content is a float of its own."""
    is_whole = any(map(is_numbered_caption, blocks)) and any(map(_is_content, blocks))
    if is_whole and not any(isinstance(block, Heading) for block in blocks):
        return gather_float(blocks)
    return blocks


def gather_loose(blocks: list[Block]) -> list[Block]:
    """A caption in the running text takes the tables or pictures that touch it."""
    result: list[Block] = []
    above: Float | None = None
    for block in blocks:
        if isinstance(block, Caption) and block.label:
            start = len(result)
            while start and _is_content(result[start - 1]):
                start -= 1
            whole = Float(block.label, block.text, result[start:])
            result[start:] = [whole]
            above = None if whole.blocks else whole
        elif above and _is_content(block):
            above.blocks.append(block)
        else:
            result.append(block)
            above = None
    return result
