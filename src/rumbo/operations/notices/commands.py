"""Choosing notices, trying them, setting the mail server, and sending what is due."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from secrets import token_hex
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from msgspec.structs import replace

from rumbo.atomic_write import save_file
from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.signature import several
from rumbo.operations.core.workspace import Workspace

if TYPE_CHECKING:
    from rumbo.operations.notices.outbox import Subscription

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
OCCASIONS = {
    "mention": Message("When someone mentions you", "Cuando alguien te menciona"),
    "move": Message("When someone's change moves your work", "Cuando un cambio de otra persona mueve tu trabajo"),
    "run": Message("When a run needs you", "Cuando una ejecución te necesita"),
}
STATES = {
    "waiting": Message("to be sent", "por enviar"),
    "sending": Message("being sent", "enviándose"),
    "sent": Message("sent", "enviado"),
    "failed": Message("not sent", "no enviado"),
    "unconfirmed": Message("unconfirmed", "sin confirmar"),
}
_LATEST_SHOWN = 10
_MOST_TESTS_AN_HOUR = 10
_HOST = re.compile(r"([a-z0-9](?:[a-z0-9.-]{0,251})|\[[0-9a-f:]+\])(?::(\d{1,5}))?", re.IGNORECASE)


@dataclass(frozen=True)
class Delivery:
    """`state` is waiting, sending, sent, failed or unconfirmed. One that waits is tried at `retry`."""

    subject: str
    created: datetime
    state: str
    attempts: int
    retry: datetime | None
    problem: str | None


@dataclass(frozen=True)
class Notices:
    """`to` is an e-mail address or the name of a chat service, never its address."""

    on: bool
    to: str | None
    digest: str | None
    about: str
    day: str
    hour: int
    when: list[str]
    tz: str
    person: str | None
    next_digest: datetime | None
    has_mail_server: bool
    problem: str | None
    latest: list[Delivery]


@dataclass(frozen=True)
class MailServerInfo:
    """`address` is its host and port."""

    address: str
    security: str
    sender: str
    user: str


@dataclass(frozen=True)
class Round:
    ok: bool
    sent: int
    problems: list[str]


@operation(
    "notice on",
    Effect.WRITES,
    "Turn your notices on, or change what you name in them. Nothing from before is sent.",
    "Activa tus avisos o cambia lo que indiques de ellos. No se envía nada anterior.",
    role="viewer",
)
def turn_notices_on(
    app: Workspace,
    *,
    to: Annotated[
        str | None,
        About("An e-mail address, or chat to be asked for a webhook", "Un correo, o chat para que pida un webhook"),
    ] = None,
    webhook: Annotated[str | None, About("The chat's address", "La dirección del chat", metavar="SECRET")] = None,
    digest: Annotated[
        Literal["daily", "weekly", "none"] | None, About("How often (weekly)", "Cada cuánto (weekly)")
    ] = None,
    about: Annotated[
        Literal["mine", "all"] | None,
        About("Whose work the digest covers (mine)", "Qué trabajo abarca el resumen (mine)"),
    ] = None,
    day: Annotated[Weekday | None, About("The weekly digest's day (mon)", "El día del resumen semanal (mon)")] = None,
    hour: Annotated[
        int | None, About("The digest's hour, on your clock (8)", "La hora del resumen, en tu zona (8)")
    ] = None,
    when: Annotated[
        Sequence[Literal["mention", "move", "run", "none"]] | None,
        About(
            "Tell you of a mention, a move of your work, a run that needs you (all)",
            "Avisa de una mención, un cambio en tu trabajo o una ejecución que te necesita (todo)",
        ),
    ] = None,
) -> Notices:
    from rumbo.operations.accounts.lookup import open_accounts
    from rumbo.operations.notices import outbox
    from rumbo.project.actors import enrol
    from rumbo.project.records import check_range
    from rumbo.store.database import writing

    check_range("--hour", Message("the hour", "la hora"), hour or 0, 0, 23)
    actor, settings = app.actor, app.settings
    address = _address(app, outbox.subscription_of(app.db, actor.id), to, webhook)
    with writing(app.db):
        open_accounts(app)  # Which makes the first owner's.
        enrol(app.db, actor)
        old = outbox.subscription_of(app.db, actor.id)
        new = replace(
            old,
            **address,
            is_on=True,
            digest=None if digest == "none" else digest or old.digest,
            about=about or old.about,
            weekday=old.weekday if day is None else WEEKDAYS.index(day),
            hour=old.hour if hour is None else hour,
            occasions=old.occasions if when is None else tuple(sorted(set(several(when)) - {"none"})),
            me=settings.me,
            lang=settings.lang,
            tz=settings.zone.key,
        )
        outbox.keep_subscription(app, actor.id, new)
    return show_notices(app)


def _address(app: Workspace, old: "Subscription", to: str | None, webhook: str | None) -> dict[str, str | None]:
    from rumbo.operations.accounts.lookup import own_person
    from rumbo.operations.notices import delivery, outbox
    from rumbo.operations.sync.transport import refuse_private

    if webhook := (webhook or "").strip():
        service, secret = delivery.chat_service(webhook), token_hex(8)
        for url in delivery.chat_urls(webhook):
            refuse_private(app, url)
        save_file(outbox.secret_file(app.settings, secret), webhook.encode(), private=True)
        return {"to": delivery.SERVICES[type(service).__name__], "secret": secret}
    if to == "chat":
        raise _secret_needed("webhook", Message("webhook's address", "dirección del webhook"))
    if not to and old.to:
        return {}
    # Anyone may edit a person, so their e-mail address is only suggested.
    if not to or "://" in to:
        suggested = person.email if (person := own_person(app)) and person.email else "ana@example.org"
        raise RumboError(
            "bad_address",
            f"Say where: --to {suggested}, or --to chat to be asked for a webhook's address, which is a secret.",
            f"Indica adónde: --to {suggested}, o --to chat para que pida la dirección de un webhook, que es secreta.",
        )
    address = delivery.mailbox(to)
    if problem := outbox.missing_here(app.settings, outbox.Subscription(to=address)):
        raise RumboError("no_mail_server", problem.en, problem.es)
    return {"to": address, "secret": None}


def _secret_needed(parameter: str, what: Message) -> RumboError:
    return RumboError(
        "secret_needed",
        f"The {what.en} is needed. A command asks for it in a terminal, or reads RUMBO_NOTICE_SECRET.",
        f"Hace falta la {what.es}. Una orden la pide en un terminal o la lee de RUMBO_NOTICE_SECRET.",
        details={"secret": str(what), "parameter": parameter},
    )


@operation(
    "notice off",
    Effect.WRITES,
    "Turn your notices off, and forget where they went.",
    "Desactiva tus avisos y olvida adónde iban.",
    role="viewer",
)
def turn_notices_off(app: Workspace) -> Notices:
    from rumbo.operations.notices.outbox import forget_subscription

    forget_subscription(app, app.actor.id)
    return show_notices(app)


@operation(
    "notice show",
    Effect.READS,
    "Show your notices, and how the latest went.",
    "Muestra tus avisos y cómo fueron los últimos.",
    role="viewer",
)
def show_notices(app: Workspace) -> Notices:
    from rumbo.operations.accounts.lookup import own_person
    from rumbo.operations.notices import outbox
    from rumbo.operations.project import snapshot
    from rumbo.project.storage import decode
    from rumbo.store.account_tables import OutboxRow

    account = app.actor.id
    chosen, person = outbox.subscription_of(app.db, account), own_person(app)
    zone = ((chosen.is_on and outbox.reader_for(app, account, chosen)) or app).settings.zone
    rows = OutboxRow.select().where(OutboxRow.account == account).order_by(OutboxRow.created.desc(), OutboxRow.key)
    latest = [
        Delivery(
            decode(row.body, outbox.Queued).content.subject,
            datetime.fromtimestamp(int(row.created), zone),
            row.state,
            row.attempts,
            datetime.fromtimestamp(int(row.due), zone) if row.state == "waiting" else None,
            row.problem and str(decode(row.problem, Message)),
        )
        for row in rows.limit(_LATEST_SHOWN).execute(app.db)
    ]
    coming = chosen.last_digest_time(snapshot.current_time(), zone) + timedelta(7 if chosen.digest == "weekly" else 1)
    problem = chosen.is_on and outbox.missing_here(app.settings, chosen)
    return Notices(
        on=chosen.is_on,
        to=chosen.to or None,
        digest=chosen.digest,
        about=chosen.about,
        day=WEEKDAYS[chosen.weekday],
        hour=chosen.hour,
        when=list(chosen.occasions),
        tz=zone.key,
        person=person.name if person else None,
        next_digest=coming if chosen.is_on and chosen.digest else None,
        has_mail_server=outbox.secret_file(app.settings).exists(),
        problem=str(problem) if problem else None,
        latest=latest,
    )


@operation("notice test", Effect.IRREVERSIBLE, "Send yourself a test.", "Envíate una prueba.", key="to", role="viewer")
def send_test_notice(app: Workspace) -> str:
    from rumbo.operations.notices import content, outbox
    from rumbo.operations.notices.delivery import Undelivered
    from rumbo.operations.project import snapshot
    from rumbo.store.account_tables import OutboxRow
    from rumbo.store.database import writing

    account, key, said = app.actor.id, f"test {token_hex(6)}", content.trial()
    if not (chosen := outbox.subscription_of(app.db, account)).is_on:
        raise RumboError(
            "notices_off",
            "Your notices are off. Turn them on with “rumbo notice on”.",
            "Tus avisos están desactivados. Actívalos con «rumbo notice on».",
        )
    if problem := outbox.missing_here(app.settings, chosen):
        raise RumboError("notice_undelivered", problem.en, problem.es)
    own = OutboxRow.select().where(OutboxRow.account == account)
    with writing(app.db):
        recent = OutboxRow.created > snapshot.current_time().timestamp() - 3600
        if own.where(recent, OutboxRow.key.startswith("test")).count(app.db) >= _MOST_TESTS_AN_HOUR:
            raise RumboError(
                "too_many_attempts",
                f"The limit is {_MOST_TESTS_AN_HOUR} tests an hour. Try later.",
                f"El límite es de {_MOST_TESTS_AN_HOUR} pruebas por hora. Inténtalo más tarde.",
            )
        outbox.queue(app.db, account, key, outbox.Queued(said), "unconfirmed")
        row = own.where(OutboxRow.key == key).first(app.db)
    try:
        outbox.deliver(app, chosen, said, lambda: None)
    except Undelivered as error:
        outbox.settle(app.db, row, "unconfirmed" if error.may_have_arrived else "failed", error.reason)
        raise RumboError("notice_undelivered", error.reason.en, error.reason.es) from None
    outbox.settle(app.db, row, "sent")
    return chosen.to


@operation(
    "notice server",
    Effect.WRITES,
    "Set the mail server that sends everyone's notices, or show it. Its password is asked for.",
    "Indica el servidor de correo que envía los avisos de todos, o lo muestra. Pide su contraseña.",
    key="server",
)
def set_mail_server(
    app: Workspace,
    host: Annotated[str | None, About("HOST[:PORT] (587), or none", "SERVIDOR[:PUERTO] (587), o none")] = None,
    *,
    sender: Annotated[
        str | None, About("The address that mail comes from", "La dirección del remitente", "--from")
    ] = None,
    user: Annotated[str | None, About("The user to sign in as", "El usuario con el que entrar")] = None,
    password: Annotated[str | None, About("That user's password", "Su contraseña", metavar="SECRET")] = None,
    security: Annotated[
        Literal["starttls", "tls", "none"] | None,
        About("Encryption (starttls; tls on port 465)", "Cifrado (starttls; tls en el puerto 465)"),
    ] = None,
) -> MailServerInfo | None:
    from rumbo.operations.notices import outbox
    from rumbo.operations.notices.delivery import MailServer, mailbox

    if host is not None and host.strip().lower() in ("none", "ninguno"):
        outbox.secret_file(app.settings).unlink(missing_ok=True)
    elif host is not None:
        if not (found := _HOST.fullmatch(host.strip())) or not 0 < (port := int(found[2] or 587)) < 65536:
            raise RumboError(
                "bad_address",
                "Write the mail server as smtp.example.org or smtp.example.org:465.",
                "Escribe el servidor de correo como smtp.example.org o smtp.example.org:465.",
            )
        user = (user or "").strip()
        if not (sender or "@" in user):
            raise RumboError(
                "bad_address",
                "Give the address that mail comes from, with --from.",
                "Indica la dirección del remitente con --from.",
            )
        address, security = mailbox(sender or user), security or ("tls" if port == 465 else "starttls")
        if user and not password:
            raise _secret_needed("password", Message("mail server's password", "contraseña del servidor de correo"))
        server = MailServer(found[1].strip("[]"), port, security, address, user, password or "")
        save_file(outbox.secret_file(app.settings), msgspec.json.encode(server), private=True)
    saved = outbox.mail_server(app.settings)
    if saved is None:
        return None
    name = f"[{saved.host}]" if ":" in saved.host else saved.host
    return MailServerInfo(f"{name}:{saved.port}", saved.security, saved.sender, saved.user)


@operation(
    "notice send",
    Effect.IRREVERSIBLE,
    "Send everyone's notices that are due. It is for cron: a server or a worker does this by itself.",
    "Envía los avisos pendientes de todos. Es para cron: un servidor o un «rumbo worker» lo hace solo.",
    served=False,
)
def send_notices(app: Workspace) -> Round:
    from rumbo.operations.notices.outbox import send_due

    outcomes = send_due(app, is_patient=False)
    problems = [str(each) for each in dict.fromkeys(outcomes) if each]
    return Round(not problems, outcomes.count(None), problems)
