"""Sort byte strings that lie end to end, making no object for each."""

from indexer.kernels.runtime import Buffer, helper, kernel, slicer

KEY_BYTES = 7
NEWLINE = 10


@helper
def key_of(string: Buffer) -> int:
    """The first bytes as a number, which sorts as they do."""
    key = 0
    for at in range(KEY_BYTES):
        key = key << 8 | (string[at] + 0 if at < len(string) else 0)
    return key


@helper
def compare(string: Buffer, other: Buffer) -> int:
    """-1 if `string` sorts first, 0 if they are the same, 1 if it starts with `other`, else 2."""
    for at in range(min(len(string), len(other))):
        if string[at] != other[at]:
            return -1 if string[at] < other[at] else 2
    return -1 if len(string) < len(other) else 0 if len(string) == len(other) else 1


@slicer
def string_at(text: Buffer, starts: Buffer, number: int) -> Buffer:
    return text[starts[number] : starts[number + 1]]


@kernel(steps=lambda text, starts, *_: 4 * len(starts))
def read_keys(text: Buffer, starts: Buffer, keys: Buffer) -> None:
    for at in range(len(keys)):
        keys[at] = key_of(string_at(text, starts, at))


@helper
def _shell_sort(text: Buffer, starts: Buffer, order: Buffer) -> None:
    gap = 1
    while 3 * gap < len(order):
        gap = 3 * gap + 1
    while gap:
        for end in range(gap, len(order)):
            at, number = end, order[end]
            string = string_at(text, starts, number)
            while at >= gap and compare(string, string_at(text, starts, order[at - gap])) < 0:
                order[at] = order[at - gap]
                at -= gap
            order[at] = number
        gap //= 3


@kernel(steps=lambda text, *_: 3 * len(text))
def sort_distinct(
    text: Buffer,
    starts: Buffer,
    keys: Buffer,
    order: Buffer,
    ranks: Buffer,
    sorted_text: Buffer,
    sorted_starts: Buffer,
) -> int:
    """Write the distinct strings in order, and each string's rank among them; return how many.

    `order` sorts the strings by their `keys` alone, and is put right.
    """
    count = first = size = sorted_starts[0] = 0
    while first < len(order):
        end = first + 1
        while end < len(order) and keys[order[end]] == keys[order[first]]:
            end += 1
        _shell_sort(text, starts, order[first:end])
        for at in range(first, end):
            string = string_at(text, starts, order[at])
            if at == first or compare(string, string_at(text, starts, order[at - 1])):
                for byte in string:
                    sorted_text[size] = byte
                    size += 1
                count += 1
                sorted_starts[count] = size
            ranks[order[at]] = count - 1
        first = end
    return count


@kernel(steps=lambda text, *_: len(text))
def shared_starts(
    text: Buffer,
    starts: Buffer,
    other_text: Buffer,
    other_starts: Buffer,
    others: Buffer,
    out: Buffer,
) -> None:
    """Write how many first bytes, up to 255, string i shares with string others[i]."""
    for number in range(len(out)):
        string = string_at(text, starts, number)
        other = string_at(other_text, other_starts, others[number] + 0)
        size = 0
        while size < min(len(string), len(other), 255) and string[size] == other[size]:
            size += 1
        out[number] = size


@kernel(steps=lambda text, starts, numbers, *_: 10 * len(numbers), brief=True)
def as_lines(text: Buffer, starts: Buffer, numbers: Buffer, out: Buffer) -> int:
    """Write these strings, a line each, as far as there is room. Returns the room needed."""
    size = 0
    for number in numbers:
        string = string_at(text, starts, number)
        if size + len(string) < len(out):
            for at in range(len(string)):
                out[size + at] = string[at]
            out[size + len(string)] = NEWLINE
        size += len(string) + 1
    return size
