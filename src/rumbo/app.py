"""The Python API: every operation as a method of one object."""

from typing import Any

from rumbo.assistant import conversations, memories
from rumbo.operations import find, previews, worker
from rumbo.operations.accounts import accounts
from rumbo.operations.admin import backups, setup
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.documents import calculations, reading, verify
from rumbo.operations.project import changes, events, people, projects, resources, task_evidence, tasks, transfer
from rumbo.operations.python_calls import checking_arguments
from rumbo.operations.runs import batch, graphs, lifecycle, plan, plan_follow_up, research
from rumbo.operations.scheduling import schedule, status, when
from rumbo.operations.sync import calendars, sync
from rumbo.progress import Listener, ignore
from rumbo.settings import load_settings


@checking_arguments
class Rumbo(Workspace):
    """Settings come as keywords, else from the environment, else from config.toml."""

    def __init__(self, *, on_progress: Listener = ignore, **settings: Any) -> None:
        super().__init__(load_settings(**settings), on_progress)

    research = research.research
    plan = plan.plan
    retry = batch.retry
    batch = batch.batch
    graph = graphs.graph

    list_runs = lifecycle.list_runs
    show_run = lifecycle.show_run
    approve_run = lifecycle.approve_run
    revise_run = lifecycle.revise_run
    refresh_run = lifecycle.refresh_run
    assume_in_run = lifecycle.assume_in_run
    ask_run = lifecycle.ask_run
    resume_run = lifecycle.resume_run
    cancel_run = lifecycle.cancel_run
    trace_run = lifecycle.trace_run
    export_run = lifecycle.export_run
    edit_run = plan_follow_up.edit_run
    apply_run = plan_follow_up.apply_run

    find = find.find
    read = reading.read
    documents = reading.documents

    calculate = calculations.calculate
    check = verify.check
    verify = verify.verify

    status = status.status

    add_task = tasks.add_task
    edit_task = tasks.edit_task
    list_tasks = tasks.list_tasks
    show_task = tasks.show_task
    finish_task = tasks.finish_task
    remove_task = tasks.remove_task
    mark_task_reviewed = task_evidence.mark_task_reviewed

    add_event = events.add_event
    list_events = events.list_events
    show_event = events.show_event
    edit_event = events.edit_event
    remove_event = events.remove_event
    free = events.free

    add_person = people.add_person
    list_people = people.list_people
    edit_person = people.edit_person
    time_off = people.time_off
    remove_person = people.remove_person

    add_resource = resources.add_resource
    list_resources = resources.list_resources
    edit_resource = resources.edit_resource
    remove_resource = resources.remove_resource

    add_project = projects.add_project
    list_projects = projects.list_projects
    edit_project = projects.edit_project
    remove_project = projects.remove_project

    what_if = schedule.what_if
    gantt = schedule.gantt
    schedule = schedule.schedule

    when = when.when

    confirm = changes.confirm
    undo = changes.undo
    history = changes.history

    import_file = transfer.import_file
    export_file = transfer.export_file

    sync = sync.sync
    connect_calendar = calendars.connect_calendar
    list_calendars = calendars.list_calendars
    disconnect_calendar = calendars.disconnect_calendar

    doctor = setup.doctor
    setup = setup.setup

    add_account = accounts.add_account
    list_accounts = accounts.list_accounts
    edit_account = accounts.edit_account
    remove_account = accounts.remove_account
    add_token = accounts.add_token
    list_tokens = accounts.list_tokens
    revoke_token = accounts.revoke_token

    list_previews = previews.list_previews
    show_preview = previews.show_preview
    discard_preview = previews.discard_preview

    ask = conversations.ask
    chat = conversations.chat

    list_conversations = conversations.list_conversations
    show_conversation = conversations.show_conversation
    remove_conversation = conversations.remove_conversation

    add_memory = memories.add_memory
    list_memories = memories.list_memories
    edit_memory = memories.edit_memory
    remove_memory = memories.remove_memory

    work = worker.work
    back_up = backups.back_up
    restore = backups.restore
