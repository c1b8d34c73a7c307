"""The composition root: gather, analyze, judge and score, from a request to a result."""

import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from copy import replace
from datetime import UTC, datetime
from pathlib import Path

from gate.analysis.analyzers import analyze_change, analyze_criteria_and_claims
from gate.analysis.claims.statements import claims_proof
from gate.analysis.code import DETECTORS
from gate.analysis.context import AnalysisContext
from gate.analysis.imports.production_modules import find_production_modules
from gate.ecosystems import ECOSYSTEMS
from gate.execution.command_selection import gather_runs, plan_test_probes
from gate.execution.plan import ExecutionPlan, create_report_matcher, get_proof_requirement
from gate.execution.secret_files import load_secrets
from gate.extensions.harness.identifiers import find_plausible_criteria
from gate.extensions.harness.prompt import calculate_prompt_hash
from gate.extensions.harness.score import calculate_harness_score
from gate.extensions.plangate.pull_request import find_plangate_problems, read_added_handoff_text
from gate.extensions.plangate.task_format import PLANGATE_FORMAT
from gate.extensions.promotion.pull_request import verify_modified_bundles
from gate.git.changes import find_revisions, gather_change
from gate.git.repository import Repository, open_repository
from gate.git.tree import DiskDirectory
from gate.git.worktree import get_commit_tree
from gate.model.change import Change
from gate.model.facts import Facts
from gate.model.findings import Finding, Level
from gate.model.policy import Command, CustomRule, Policy, RemotePolicyReader
from gate.model.request import CheckRequest
from gate.model.result import CheckResult, ModelReview
from gate.model.roles import PathPredicate
from gate.model.task import Task
from gate.plugins.registry import Registry
from gate.policy.detection import detect_toolchain
from gate.policy.load import PolicyLoader
from gate.rules import FIRST_PHASE, RULES_BY_ID, SECOND_PHASE, evaluate_rules
from gate.rules.commands import TEST_FAILED
from gate.scoring.deductions import calculate_deductions
from gate.scoring.deltas import calculate_deltas, extract_scores
from gate.scoring.redaction import redact_result
from gate.scoring.result_builder import build_result
from gate.scoring.run_entry import build_run_entry
from gate.support.documents import read_text
from gate.support.formatting import format_count
from gate.support.progress import PROGRESS
from gate.support.secrets import Redactor
from gate.syntax.custom_patterns import validate_pattern
from gate.syntax.index import SyntaxIndex
from gate.task.boundary import resolve_boundary
from gate.task.formats import TaskFormats
from gate.task.load import TaskLoader
lazy from gate.extensions.agent_sessions.reader import read_session
lazy from gate.extensions.harness.review import request_model_review

REGISTRY = Registry(ECOSYSTEMS)
TASK_FORMATS = TaskFormats(REGISTRY.roles, extension_formats=[PLANGATE_FORMAT])


def _validate_pattern(rule: CustomRule) -> None:
    validate_pattern(rule, REGISTRY.languages[rule.language or ""])


def create_policy_loader(read_remote: RemotePolicyReader | None) -> PolicyLoader:
    return PolicyLoader(RULES_BY_ID, _validate_pattern, read_remote)


def run_check(request: CheckRequest) -> CheckResult:
    started_at = datetime.now(UTC)
    # Read these first, so that a wrong path fails before any command runs.
    prompt = read_text(request.prompt) if request.prompt else None
    session = _read_session_metrics(request.session_log) if request.session_log else None

    with open_repository(request.directory) as repository:
        with (
            gather_context(repository, request) as (context, notices),
            PROGRESS.show_step(f"analyzing {format_count(len(context.change.files), 'file')}"),
        ):
            facts, findings = judge_change(context)

        entries, waived = calculate_deductions(
            findings, facts.policy, request.load_waivers(facts.policy)
        )
        redactor = Redactor(load_secrets(repository, REGISTRY, os.environ))
        review = _request_review(context, request, redactor)
        has_blocker = any(entry["level"] == Level.BLOCK for entry in entries)
        plausible_criteria = find_plausible_criteria(context, facts.criteria)
        harness = calculate_harness_score(
            facts, findings, review, plausible_criteria, has_blocker=has_blocker
        )
        run = build_run_entry(facts, request, started_at, calculate_prompt_hash(facts.task, prompt))
        result = build_result(facts, entries, waived, harness=harness, run=run, notices=notices)
        result = redact_result(result, redactor, facts.change.head)

    if session:
        result["run"]["session"] = session
    if request.baseline is not None:
        result["run"]["deltas"] = calculate_deltas(request.baseline, extract_scores(result))
    elapsed = datetime.now(UTC) - started_at
    result["run"]["durations"]["total"] = round(elapsed.total_seconds(), 3)
    return result


@contextmanager
def gather_context(
    repository: Repository, request: CheckRequest
) -> Iterator[tuple[AnalysisContext, tuple[str, ...]]]:
    """Read the change, policy and task, and run the commands. Also yield the notices.

    Workers continue to parse the changed files while the block runs.
    """
    uses_checkout = not (request.head and request.skip_reason)
    with repository.lock_checkout() if uses_checkout else nullcontext():
        change, policy = _gather_change_and_policy(repository, request)
        roles = REGISTRY.roles.with_production_paths(find_production_modules(change, REGISTRY))
        change, registry = replace(change, roles=roles), REGISTRY.with_roles(roles)
        task_loader = TaskLoader(TASK_FORMATS, change, repository.root)
        task, notices = task_loader.find_task(request.task, request.description, request.issues)
        boundary = resolve_boundary(task, change)
        commands, detection_notices = _list_commands(repository.root, change, policy, task, request)
        plan = ExecutionPlan(
            commands=commands,
            is_working_tree=request.head is None,
            skip_reason=request.skip_reason,
            proof=get_proof_requirement(task, is_claimed=claims_proof(request.description)),
            test_evidence=policy.test_evidence,
            needs_evidence_per_test=bool(task and task.criteria),
            use_cache=request.use_cache,
            may_stop_at_failure=policy.always_blocks(TEST_FAILED),
            in_workflow=request.in_workflow,
            in_container=request.in_container,
        )
        index = SyntaxIndex(change, policy, registry, DETECTORS)
        # The tests wait for the probes, so these are planned first, with every core.
        probes = plan_test_probes(change, index, plan)
        with index.parse_in_background():
            runs = gather_runs(repository, change, index, plan, probes)
            context = AnalysisContext(
                registry=registry,
                task_formats=TASK_FORMATS,
                change=change,
                index=index,
                policy=policy,
                task=task,
                boundary=boundary,
                description=request.description,
                runs=runs,
            )
            yield context, (*notices, *detection_notices)


def judge_change(context: AnalysisContext) -> tuple[Facts, list[Finding]]:
    facts = replace(
        analyze_change(context),
        plangate_problems=tuple(find_plangate_problems(context)),
        promotion_bundles=tuple(verify_modified_bundles(context.change)),
    )
    findings = evaluate_rules(FIRST_PHASE, facts)
    facts = analyze_criteria_and_claims(context, facts, findings, read_added_handoff_text(context))
    return facts, findings + evaluate_rules(SECOND_PHASE, facts)


def _gather_change_and_policy(
    repository: Repository, request: CheckRequest
) -> tuple[Change, Policy]:
    revisions = find_revisions(repository, request.base, request.head, request.fetch_env)
    revisions = revisions._replace(base_name=request.base_name or revisions.base_name)
    is_check_file = _create_check_file_matcher(request, repository.root)
    loader = create_policy_loader(request.read_remote_policy)
    base_tip = get_commit_tree(repository, revisions.tip)
    with ThreadPoolExecutor(1) as executor:  # parses the policy while git computes the diff
        future: Future[Policy | None]
        if file := request.policy_file:
            # A policy in the checkout is being tried, together with the files that it extends.
            is_in_checkout = Path(os.path.normpath(file.absolute())).is_relative_to(repository.root)
            files = DiskDirectory(repository.root) if is_in_checkout else base_tip
            future = executor.submit(loader.load_replacement, file, files, base_tip)
        else:
            future = executor.submit(loader.load_if_valid, base_tip, request.policy_name)
        change = gather_change(repository, revisions, REGISTRY.roles, is_check_file)
    policy = future.result() or loader.load_from_base(change, request.policy_name)
    if change.has_uncommitted_changes:
        # Only the policy says which untracked files are reports, so they are excluded afterwards.
        is_report = create_report_matcher(policy.toolchain or ())
        if any(map(is_report, change.by_path)):
            change = gather_change(
                repository, revisions, REGISTRY.roles, lambda p: is_check_file(p) or is_report(p)
            )
    return change, policy


def _create_check_file_matcher(request: CheckRequest, root: Path) -> PathPredicate:
    """Match the check's own inputs and outputs, including a redirected stdout or stderr."""
    paths = [*request.excluded_paths, request.description_file, request.prompt, request.session_log]
    excluded = [path.resolve() for path in paths if path and path.resolve() != root]

    def is_check_file(path: str) -> bool:
        file = root / path
        if any(map(file.is_relative_to, excluded)):
            return True
        with suppress(OSError):
            status = file.stat()
            if file.suffix == ".log" and not status.st_size:  # as `| tee gate.log` creates it
                return True
            return any(os.path.samestat(status, os.fstat(stream)) for stream in (1, 2))
        return False

    return is_check_file


def _list_commands(
    root: Path, change: Change, policy: Policy, task: Task | None, request: CheckRequest
) -> tuple[list[Command], list[str]]:
    """Take the toolchain from the policy, else from an agreed task, else from detection.

    Also return the notices of detection.
    """
    notices: list[str] = []
    agreed_task = task if task and task.is_agreed else None
    toolchain = policy.toolchain
    if toolchain is None:
        declared = agreed_task.toolchain if agreed_task else ()
        declared_stages = {command.stage for command in declared}
        detected = detect_toolchain(
            change.base_tip,
            REGISTRY,
            with_setup=request.in_container,
            checkout=root,
            report_notice=notices.append,
        )
        toolchain = (*(c for c in detected if c.stage not in declared_stages), *declared)
    criteria = agreed_task.criteria if agreed_task else ()
    scripts = (c.verify.run for c in criteria if c.verify and c.verify.run)
    commands = [*toolchain, *(Command("criterion", script) for script in scripts)]
    return list(dict.fromkeys(commands)), notices


def _read_session_metrics(log: Path) -> dict[str, float | None]:
    return read_session(log).get_metrics()


def _request_review(
    context: AnalysisContext, request: CheckRequest, redactor: Redactor
) -> ModelReview | None:
    if not (context.policy.review and request.use_model_review):
        return None
    return request_model_review(context, context.policy.review, request.model_key, redactor.redact)
