"""Words that deny, hedge, limit or give a direction to a statement. All are folded, and of both languages."""

from rumbo.language.words import words
from rumbo.messages import Language


def word_set(text: str) -> frozenset[str]:
    return frozenset(words(text))


def word_classes(*classes: str) -> dict[str, str]:
    """Each word, as written, with the folded first word of its class."""
    return {word: words(members)[0] for members in classes for word in members.split()}


_DENIALS = {
    "en": word_set("not no never nor neither none nobody nothing nowhere cannot without"),
    "es": word_set("no nunca jamás ni tampoco ningún ninguno ninguna nadie nada sin"),
}
NOT_YET_FACT = word_set(
    """forecast forecasts forecasted projected projection projections expected estimate estimates estimated planned
    proposed proposal target targets budgeted provisional preliminary draft scenario hypothetical assumed assuming
    assumes assumption forma guidance outlook illustrative
    previsión previsiones previsto prevista previstos previstas prevé proyección proyecciones estimación estimaciones
    estimado estimada estimados estimadas propuesta propuesto objetivo objetivos presupuestado provisionales preliminar
    borrador escenario hipótesis supuesto suponiendo orientativo orientativos"""
)
LIMITS = word_set(
    """excluding exclusive exclude excludes excluded excl except vat maximum minimum max min capped cap limit limited
    excluido excluida excluidos excluye excluyen excluyendo excepto salvo iva máximo máxima mínimo mínima tope límite"""
)
PERIODS = word_classes(
    "year yearly annual annually annum ano anual anuales anualmente",
    "half semester semestre semestral semestrales",
    "quarter quarterly trimestre trimestral trimestrales",
    "month monthly mes mensual mensuales mensualmente",
    "week weekly semana semanal semanales",
    "day daily dia diario diarios diaria diarias",
    "hour hourly hora",
)
QUALIFIERS = (
    _DENIALS["en"]
    | _DENIALS["es"]
    | NOT_YET_FACT
    | LIMITS
    | word_set(
        """if unless whether provided providing subject depending depends pending until condition conditional
        contingent barring only but although though however yet otherwise or either instead rather plus less minus each
        per apiece respectively average tax taxes gross net adjusted basis based terms long theory principle paper
        may might could would should possibly perhaps probably likely unlikely apparently allegedly reportedly
        supposedly seems alleged alleges allegation claim claims claimed said says believes thinks argues argued
        insists suggests according view opinion rumour rumor myth false untrue wrong wrongly incorrect mistake mistaken
        error misprint lie denied denies disputed disputes contested refuted rejected unconfirmed unproven unverified
        corrected revised restated retracted withdrawn overturned reversed annulled cancelled further additional extra
        added discount consent permission measured expressed calculated spread split shared divided starting using
        counting ignoring
        si siempre cuando caso condición condicionado condicionada sujeto sujeta depende dependiendo pendiente hasta
        solo solamente únicamente pero aunque sino o u más menos cada respectivamente media promedio impuestos bruto
        brutos neto netos aparte teoría principio puede pueden pudo podría podrían quizá quizás posiblemente
        probablemente supuestamente presuntamente parece parecer según dice dijo afirma afirmó afirmación asegura
        aseguró sostiene alega alegó cree opina juicio opinión versión rumor bulo falso falsa erróneo errónea errata
        niega negó desmiente desmintió desmentido discute cuestiona rechaza rechazó corregido corregida revisado
        revisada anulado anulada anuló revocado revocada revocó adicional adicionales sumar suman añadir añade añaden
        descuento descontar permiso autorización medido expresado calculado repartido repartidos dividido contando"""
    )
)
"""A part of a sentence that has one of these may change what the rest of it says."""

_UP = word_set(
    """rise rises rose risen increase increases increased grow grows grew grown growth gain gained gains up higher more
    improved profit surplus sube subió subieron subida aumenta aumentó aumentaron aumento crece creció crecieron
    crecimiento incremento mejoró ganó ganancia beneficio superávit"""
)
_DOWN = word_set(
    """fall falls fell fallen decrease decreases decreased decline declines declined drop drops dropped reduce reduces
    reduced reduction shrank cut cuts down lower less fewer below under short shortfall cheaper save saves saved saving
    savings loss losses lost lose loses deficit negative minus outflow used expense expenses cost costs charge paid
    difference gap baja bajó bajaron bajada cae cayó cayeron caída disminuye disminuyó disminuyeron disminución redujo
    redujeron reduce reducción descenso descendió recorte menos menor inferior debajo barato barata ahorro ahorra
    pérdida pérdidas perdió pierde déficit negativo negativa gasto gastos coste costes diferencia"""
)


def is_denying_word(word: str, language: Language) -> bool:
    return word in _DENIALS[language] or word.endswith("n't")


def speaks_of_a_rise(found: frozenset[str]) -> bool:
    return not found.isdisjoint(_UP)


def speaks_of_a_fall(found: frozenset[str]) -> bool:
    """Such a sentence may give a negative number without its sign."""
    return not found.isdisjoint(_DOWN)
