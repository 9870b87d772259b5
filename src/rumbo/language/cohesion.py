"""How a sentence hangs on the one before it."""

import re

from rumbo.messages import Language

_CONNECTIVE: dict[Language, re.Pattern[str]] = {
    "en": re.compile(
        r"(?:(?:however|moreover|furthermore|therefore|thus|hence|also|additionally|in addition|as a result|"
        r"consequently|nevertheless|nonetheless|meanwhile|instead|likewise|similarly|in contrast|by contrast|"
        r"conversely|on the other hand|for example|for instance|even so|still|finally|otherwise|in turn),"
        r"|but|and|yet)\s+",
        re.IGNORECASE,
    ),
    "es": re.compile(
        r"(?:(?:sin embargo|no obstante|además|asimismo|por (?:lo )?tanto|por ello|por eso|por consiguiente|"
        r"en consecuencia|como resultado|en cambio|por el contrario|por otr[oa] (?:lado|parte)|por ejemplo|"
        r"aun así|así|con todo|mientras tanto|finalmente|por último|a su vez|igualmente),|pero|y)\s+",
        re.IGNORECASE,
    ),
}
_POINTER: dict[Language, re.Pattern[str]] = {
    "en": re.compile(
        r"(?:this(?! (?:year|month|week|report|document|section|module)\b)|these|those|that|such|its|they|their|"
        r"he|his|she|her|both|the (?:former|latter|same|rest|others?)|"
        r"it(?! (?:is|was) (?:\w+ ){1,2}(?:that|to)\b))\b",
        re.IGNORECASE,
    ),
    "es": re.compile(
        r"(?:est[aeo]s?(?! (?:año|mes|semana|informe|documento|sección)\b)|ést[ae]s?|es[ao]s?|ese|ello|él|ellas?|"
        r"ellos|sus?|dich[ao]s?|tal(?:es)?(?! como\b)|amb[ao]s|lo anterior|el resto|(?:los|las) demás)\b",
        re.IGNORECASE,
    ),
}
_CORRECTION = re.compile(
    r"\W*(?:update|correction|erratum|amendment|actualización|corrección|rectificación|fe de erratas)\b[^:.]{0,25}:",
    re.IGNORECASE,
)
_LIMITING = re.compile(
    r"\b(?:appl(?:y|ies|icable)|subject to|conditional|no longer|not (?:true|so|the case)|untrue|false|wrong|incorrect"
    r"|mistake|superseded|withdrawn|cancell?ed|reversed|revoked|void|aplica\w*|condicionad[oa]|sujet[oa] a|ya no"
    r"|no es (?:cierto|verdad|así)|fals[oa]|erróne[oa]|error|sin efecto|anul(?:ó|ad[oa])|revoc(?:ó|ad[oa]))\b",
    re.IGNORECASE,
)


def takes_back(sentence: str, language: Language) -> bool:
    """Whether it corrects or limits the sentence before it: "This applies only to members"."""
    return bool(_CORRECTION.match(sentence) or (leans_back(sentence, language) and _LIMITING.search(sentence[:100])))


def without_connective(sentence: str, language: Language) -> str:
    """The sentence without an opening such as "However," or «Sin embargo,»."""
    opening = _CONNECTIVE[language].match(sentence)
    if not opening:
        return sentence
    rest = sentence[opening.end() :]
    is_ordinary_word = re.match(r"[^\W\d_]+\s", rest) and rest.split()[0].islower()
    return rest[0].upper() + rest[1:] if is_ordinary_word else rest


def leans_back(sentence: str, language: Language) -> bool:
    """Whether it opens with a connective or a pointer ("They", «Esto») to what came before."""
    return bool(_CONNECTIVE[language].match(sentence) or _POINTER[language].match(sentence))
