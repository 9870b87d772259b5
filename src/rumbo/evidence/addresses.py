"""Web and mail addresses, which a model may copy and never make up."""

import re
from collections.abc import Sequence

ADDRESS = re.compile(
    r"(?:https?://|www\.)[^\s<>\"”»)\]]*[\w/]|\b[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]*\w"
    r"|\b(?:[\w-]{1,63}\.){1,4}(?:(?:com|org|net|edu|gov|info)\b|[a-z]{2,10}(?=/\w))(?:/[\w./-]*\w)?",
    re.IGNORECASE,
)


def invents_an_address(sentence: str, grounds: Sequence[str]) -> bool:
    return any(all(address not in each for each in grounds) for address in ADDRESS.findall(sentence))
