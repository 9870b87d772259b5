"""The Spanish words for dates. The lexer has already opened «al» and «del» into «a el» and «de el»."""

from rumbo.language.dates.meaning import NOW, Amount, DayPart, Moment, Relative, Series
from rumbo.language.dates.vocabulary import (
    END_OF_DAY,
    MIDDAY,
    MIDNIGHT,
    NIGHT,
    NOON,
    WEEKEND,
    WORKDAYS,
    shared_vocabulary,
)

WORDS = shared_vocabulary()

WORDS.plain(
    the="el, la, los, las",
    of="de",
    link="de, en, por, para, el, la, los, las, el dia, durante",
    lead="a, hacia, sobre, cerca de, alrededor de, a mas tardar, como muy tarde, como tarde, "
    "no mas tarde de, como maximo, maximo, aproximadamente, aprox, mas o menos, a lo largo de, "
    "en algun momento de",
    tail="en adelante, a mas tardar, como muy tarde, como tarde, como maximo, sin falta, aproximadamente, "
    "aprox, mas o menos",
    day_mark="el, dia, los dias",
    at="a las, a la, las, la, sobre las, sobre la, hacia las, hacia la, a eso de las, a eso de la, "
    "como a las, como a la, tipo, tipo las",
    from_="de, desde, a partir de",
    starting="desde, a partir de, empezando, comenzando",
    that_starts="que empieza, que inicia, que comienza, que va de, a partir de",
    to="a, hasta",
    until="hasta, de aqui a, antes de que acabe, antes de que termine",
    gone_by="pasado, pasada, pasados, pasadas",
    between="entre",
    and_="y",
    inclusive="inclusive, incluido, ambos inclusive, ambos incluidos",
    in_="en, dentro de, de aqui a, de hoy en, pasados, pasadas",
    within="en menos de, en un plazo de, en el plazo de, antes de",
    for_="durante, por",
    ago_first="hace",
    ago="atras, antes",
    later="despues, mas tarde, vista",
    after="despues de, tras, siguiente a, posterior a, a la vuelta de",
    counted_from="desde, a partir de",
    not_before="desde, a partir de, no antes de",
    onwards="en adelante, o mas tarde, como pronto, como muy pronto",
    before="antes de, anterior a, previo a, previa a",
    plus_minutes="y, con",
    minus="menos",
    minutes_to="para",
    sharp="en punto",
    hours="h, hs, hr, hrs, horas, hora",
    one="un, una",
    two_thousand="dos mil",
    year_mark="ano, ano calendario, ano natural",
    decade="decada de, decada de los, decada de el, anos",
    quarter_mark="t",
    half_mark="s",
    week_mark="semana, sem, semana numero",
    zone_first="hora de, horario de, hora",
    to_date="hasta la fecha, hasta hoy",
    every="cada, todos los, todas las",
    every_plural="los, las",
    times="veces, vez, sesiones, repeticiones, ocasiones",
    once="una vez a, una vez por, una vez, 1 vez a, 1 vez por",
    except_="excepto, menos, salvo",
    or_last_day="o el ultimo dia",
    minutes_past="pasadas las, pasada la",
    this_time="a esta hora, a esta misma hora, a la misma hora, a estas horas",
    and_the_next_not="si y otro no, si y otra no, si otro no, si otra no",
    eve_of="vispera de",
)
WORDS.valued("WeeksOn", {"en ocho": 1, "en quince": 2})
WORDS.add("Zone", "hora peninsular, hora peninsular espanola", "Europe/Madrid")
WORDS.add("Zone", "hora canaria", "Atlantic/Canary")

_ONES = "uno, una, un; dos; tres; cuatro; cinco; seis; siete; ocho; nueve"
WORDS.numbered(
    "Spelled",
    f"""cero; {_ONES}; diez; once; doce; trece; catorce; quince; dieciseis; diecisiete; dieciocho;
    diecinueve; veinte; veintiuno, veintiuna, veintiun; veintidos; veintitres; veinticuatro; veinticinco;
    veintiseis; veintisiete; veintiocho; veintinueve""",
    0,
)
WORDS.numbered("One", _ONES, 1)
WORDS.numbered("Tens", "treinta; cuarenta; cincuenta; sesenta; setenta; ochenta; noventa", 3)
WORDS.plain(tens_link="y")
WORDS.numbered(
    "SpelledOrdinal",
    """primero, primer, primera, primeros, primeras; segundo, segunda; tercero, tercer, tercera;
    cuarto, cuarta; quinto, quinta; sexto, sexta; septimo, septima; octavo, octava; noveno, novena;
    decimo, decima""",
    1,
)
WORDS.valued("OrdinalTens", {"decimo": 10, "vigesimo": 20, "trigesimo": 30})
WORDS.valued("FromEnd", {"ultimo, ultima, ultimos, ultimas": -1, "penultimo, penultima": -2})
WORDS.valued("Fraction", {"media, medio": 0.5, "cuarto, un cuarto": 0.25, "tres cuartos": 0.75})
WORDS.add("Couple", "un par de", 2)

WORDS.numbered(
    "Weekday",
    """lunes, lun; martes, mar; miercoles, mie, mier; jueves, jue; viernes, vie, vier; sabado, sab;
    domingo, dom""",
    0,
)
WORDS.numbered("Weekdays", "sabados; domingos", 5)
WORDS.valued(
    "DaySet",
    {
        "dias laborables, dias habiles, dias laborales, laborables, entre semana, dias entre semana, "
        "dias de semana, dias de diario, l - v, l a v": WORKDAYS,
        "fines de semana, findes": WEEKEND,
    },
)
WORDS.months(
    """enero, ene; febrero, feb; marzo, mar; abril, abr; mayo, may; junio, jun; julio, jul; agosto, ago;
    septiembre, setiembre, sep, sept, set; octubre, oct; noviembre, nov; diciembre, dic""",
    never_first="mar",  # «Mar 19» is Tuesday the 19th.
)
WORDS.plain(month_mark="mes de", workweek="semana laboral, semana laborable, semana de trabajo")
WORDS.named(
    "Unit",
    second="segundo, segundos, seg",
    minute="minuto, minutos",
    hour="hora, horas",
    day="dia, dias, dias naturales, dia natural",
    workday="dia laborable, dias laborables, dia habil, dias habiles, dia laboral, dias laborales, "
    "dias lectivos, dias de trabajo",
    weekend="fin de semana, finde",
    week="semana, semanas, sem",
    fortnight="quincena, quincenas",
    month="mes, meses",
    quarter="trimestre, trimestres",
    half="semestre, semestres, mitad",
    year="ano, anos, ano calendario, ano natural",
)
# «Quince días» is as often two weeks as it is fifteen days, and «ocho días» one.
WORDS.add("Idiom", "quince dias", Amount(days=14, unit="week"))
WORDS.add("Idiom", "ocho dias", Amount(days=7, unit="week"))
WORDS.named(
    "Shift",
    this="este, esta, este mismo, esta misma, presente, mismo, misma",
    coming="este proximo, esta proxima",
    next="proximo, proxima, proximos, proximas, prox, siguiente, siguientes",
    last="pasado, pasada, pasados, pasadas, ultimo, ultima, ultimos, ultimas, anterior",
)
WORDS.named(
    "ShiftAfter",
    this="actual, en curso",
    next="proximo, proxima, proximos, proximas, prox, siguiente, siguientes, que viene, que vienen, "
    "que entra, entrante",
    last="pasado, pasada, pasados, pasadas, anterior, anteriores",
)
WORDS.named(
    "Edge",
    start="inicio, principio, comienzo, a el inicio, a el principio, a el comienzo, a principio",
    end="fin, final, cierre, a fin, a final, a el final, a el cierre",
    early="principios, inicios, comienzos, a principios, a primeros, a inicios, a comienzos",
    mid="mediados, a mediados, mitad, a mitad",
    late="finales, fines, a finales, a fines, a ultimos",
    rest="resto, lo que queda, lo que resta",
    earlier="mas temprano",
    later="mas tarde, mas adelante",
)
WORDS.named(
    "Feast",
    new_year="ano nuevo",
    new_years_eve="nochevieja, noche vieja, vispera de ano nuevo",
    epiphany="reyes",
    valentine="san valentin",
    patrick="san patricio",
    may_day="dia de el trabajo, dia de el trabajador, dia de los trabajadores, dia internacional de los trabajadores",
    saint_joseph="san jose",
    saint_john="san juan",
    hispanic="pilar, hispanidad",
    constitution="constitucion",
    immaculate="inmaculada",
    halloween="halloween",
    all_saints="todos los santos",
    christmas_eve="nochebuena, noche buena",
    christmas="navidad, navidades",
    maundy_thursday="jueves santo",
    good_friday="viernes santo",
    easter="pascua, domingo de pascua, domingo de resurreccion",
    easter_monday="lunes de pascua",
    holy_week="semana santa",
    earth="dia de la tierra",
    womens="dia de la mujer, dia internacional de la mujer",
    independence="independencia",
    mothers="dia de la madre, dia de las madres",
    fathers="dia de el padre",
    black_friday="viernes negro, black friday",
)
WORDS.add("Feast", "accion de gracias", "thanksgiving/US")

_MORNING = DayPart(8, 12, 0, 13)
_AFTERNOON = DayPart(15, 20, 12, 22)
WORDS.valued(
    "DayPart",
    {
        "la manana, a la manana, mananas": _MORNING,
        "tarde, a la tarde, tardes": _AFTERNOON,
        "noche, a la noche, noches": NIGHT,
        "madrugada": DayPart(0, 6, 0, 8),
        "temprano, tempranito, primera hora, a primera hora, a primera hora de la manana, temprano por la manana, "
        "por la manana temprano": DayPart(8, 10, 0, 12),
        "a media manana": DayPart(10, 12, 9, 13),
        "antes de comer, antes de almorzar, a ultima hora de la manana, a el final de la manana": DayPart(
            12, 14, 9, 15
        ),
        "a la hora de comer, a la hora de la comida, a la hora de el almuerzo": DayPart(14, 15, 12, 17),
        "a primera hora de la tarde": DayPart(15, 17, 12, 18),
        "despues de comer, despues de almorzar, despues de el almuerzo": DayPart(15, 17, 13, 19),
        "a media tarde": DayPart(16, 18, 15, 20),
        "a ultima hora, a ultima hora de la tarde, a ultima hora de el dia, a el final de la tarde": DayPart(
            17, 20, 16, 22
        ),
    },
)
WORDS.valued("Meridiem", {"mediodia, de el dia": MIDDAY, "medianoche": NIGHT})
WORDS.valued(
    "NamedTime",
    {
        "mediodia, medio dia, a mediodia, a el mediodia, el mediodia": NOON,
        "medianoche, media noche, a medianoche, a la medianoche, la medianoche": MIDNIGHT,
    },
)
WORDS.valued(
    "Said",
    {
        "ahora, ahora mismo, ya, en este momento, en estos momentos, de inmediato, cuanto antes, lo antes posible": NOW,
        "hoy, hoy mismo, dia de hoy": Moment(Relative("day", 0)),
        "manana, mnn, manana mismo, dia de manana": Moment(Relative("day", 1)),
        "pasado manana": Moment(Relative("day", 2)),
        "el corriente, los corrientes, corriente mes, mes corriente": Moment(Relative("month", 0)),
        "ayer, dia de ayer": Moment(Relative("day", -1)),
        "anteayer, antier, antes de ayer": Moment(Relative("day", -2)),
        "semana despues de la proxima": Moment(Relative("week", 2)),
        "semana antepasada": Moment(Relative("week", -2)),
        "esta manana": Moment(Relative("day", 0), part=_MORNING),
        "anoche": Moment(Relative("day", -1), part=NIGHT),
        "anteanoche": Moment(Relative("day", -2), part=NIGHT),
        "fin de el dia, final de el dia, a el final de el dia, fin de la jornada, "
        "final de la jornada, a el final de la jornada": END_OF_DAY,
    },
)
WORDS.plain(all_day="todo el dia, el dia entero, toda, todo")
WORDS.valued(
    "Frequency",
    {
        "diario, diaria, a diario, diariamente": Series(True, "day"),
        "cada manana": Series(True, "day", time=Moment(part=_MORNING)),
        "dia si dia no, un dia si y otro no, dias alternos": Series(True, "day", 2),
        "semanal, semanalmente": Series(True, "week"),
        "quincenal, quincenalmente, cada quince dias, semanas alternas": Series(True, "week", 2),
        "mensual, mensualmente": Series(True, "month"),
        "bimestral, bimestralmente": Series(True, "month", 2),
        "trimestral, trimestralmente": Series(True, "quarter"),
        "cuatrimestral, cuatrimestralmente": Series(True, "month", 4),
        "semestral, semestralmente": Series(True, "half"),
        "anual, anualmente": Series(True, "year"),
        "alternos": Series(True, interval=2),
    },
)
