"""Matching criteria to tests by their wording."""

from copy import replace

import pytest

from gate.analysis.criteria.matched_tests import MatchedTests
from gate.analysis.criteria.similarity import score_tests
from gate.analysis.criteria.wording import parse_criterion, parse_test
from gate.model.facts.test_evidence import TestEvidence as Measurements
from gate.model.policy import Command
from gate.model.runs import CommandComparison, ExecutionResults, Run
from gate.model.runs import TestResult as Result
from gate.model.task import Criterion
from tests.support.memory import create_context

PATH = "tests/test_shop.py"


def find_evidence(
    criterion, *tests, others=(), detects_fault=True, outcome="passed", base_outcome="failed"
):
    """Each test is a name, or a name and a one-line body. `detects_fault` is None if unmeasured.

    `others` are the descriptions of the task's other criteria.
    """
    bodies = dict((test, "assert run() == 1") if isinstance(test, str) else test for test in tests)
    source = "".join(f"def test_{name}():\n    {body}\n" for name, body in bodies.items())
    head, on_base = (
        Run(tests=tuple(Result(PATH, f"test_{name}", result) for name in bodies))
        for result in (outcome, base_outcome)
    )
    comparison = CommandComparison(Command("test", "pytest"), head, head_tests=on_base)
    context = create_context({}, {PATH: source}, runs=ExecutionResults((comparison,)))
    positions = [] if detects_fault is None else [(PATH, 2 * n + 1) for n in range(len(bodies))]
    measurements = Measurements(detects_fault=dict.fromkeys(positions, detects_fault))
    criterion = Criterion(criterion) if isinstance(criterion, str) else criterion
    criteria = [criterion, *map(Criterion, others)]
    return MatchedTests(context, criteria, measurements).find_evidence(criterion)


def is_met(criterion, *tests, others=()):
    evidence = find_evidence(criterion, *tests, others=others)
    return bool(evidence) and evidence.status == "met"


@pytest.mark.parametrize(
    ("criterion", "test"),
    [
        ("AC-2: Expired coupons are refused", "rejects_an_expired_coupon"),
        ("A discount never makes a price negative", "discount_price_is_not_negative"),
        ("Guests can't delete orders", "guest_cannot_delete_order"),
        ("`parseAmount` strips whitespace", "parse_amount_strips_whitespace"),
        ("The account locks after three attempts", "account_locks_after_3_attempts"),
        ("An unknown order gives 404", ("unknown_order", "assert get(7).status == 404")),
        ("Orders over 1,000 ship free", ("orders_over_limit_ship_free", "assert fee(1_000) == 0")),
        (
            "An empty cart costs nothing",
            ("it", '"""An empty cart costs nothing."""; assert f() == 0'),
        ),
        (
            "Empty cart: WHEN a customer opens an empty cart THEN the total SHALL be zero",
            ("empty_cart_total", "assert open_cart([]).total == 0"),
        ),
        (
            "Stale prices are refreshed: WHEN a shopper reopens a basket that was saved before the "
            "catalog changed THEN each line SHALL display the current catalog price",
            "refreshes_stale_prices",
        ),
        (
            "When support staff refund a partly shipped order, the unshipped items are credited",
            ("refund_credits_unshipped_items", "assert refund(order(shipped=1)).credit == 5"),
        ),
        ("Saving an order updates the stock", "saving_order_updates_stock_without_locking"),
        ("A price change refreshes the total", "price_change_refreshes_invalidated_total"),
        ("Escape closes the coupon form", "escape_closes_only_the_coupon_form"),
        (
            "Setup installs the linter if it is missing, with no prompt",
            "setup_installs_linter_with_no_prompt_when_not_present",
        ),
        ("A test pins the coupon rounding behavior", "coupon_rounding"),
        (
            "The export command exits non-zero for a locked file",
            ("export_command_exits_nonzero_for_locked_file", "assert export().code == 1"),
        ),
        ("A gift order without notes is shipped", "ships_gift_order_without_notes"),
    ],
)
def test_restated_criterion_is_met(criterion, test):
    assert is_met(criterion, test)


@pytest.mark.parametrize(
    ("criterion", "test"),
    [
        ("Guests cannot delete orders", "guest_deletes_order"),
        ("A gift order without notes is not shipped", "gift_order_without_notes_is_shipped"),
        ("A gift order without notes can be shipped", "cannot_ship_gift_order_without_notes"),
        ("Nothing is written to the audit log", "writes_to_the_audit_log"),
        ("Guests can delete orders", "guest_cant_delete_order"),
        ("The audit log doesn't contain the card number", "audit_log_contains_card_number"),
        ("A failed payment sends nothing", "failed_payment_sends_receipt"),
        ("Without a token the export job starts", "export_job_starts_with_a_token"),
        ("An expired coupon is rejected", ("expired_coupon_is_accepted", "assert not rejected()")),
        ("A valid coupon code changes the cart total", "coupon_code_invalid_changes_cart_total"),
        ("Search lists the newest orders first", "search_lists_oldest_orders_first"),
        ("A gift order without notes is accepted", "rejects_gift_order_without_notes"),
        ("The cart total includes the tax", "cart_total_includes_tax_without_items"),
        ("Lists active non-admin members", "lists_non_active_admin_members"),
        ("Converts Celsius to Fahrenheit", "converts_fahrenheit_to_celsius"),
        ("The account locks after 5 attempts", ("account_locks_after_3_attempts", "assert f(5)")),
        ("An unknown order id gives status 404", ("unknown_order_id", "assert status() == 400")),
        ("The total of a refund is -5", ("refund_total", "assert total() == 5")),
        ("The export command accepts `--json`", ("export_command_accepts", "assert f('--csv')")),
        ("Monthly invoices are sent to Stripe by the job", "job_sends_monthly_invoices"),
        ("An expired coupon leaves the amount unchanged", "unknown_coupon_leaves_amount_unchanged"),
        ("A coupon doubles the order amount", "coupon_halves_the_order_amount"),
        ("The help says that expired coupons lose their value", "expired_coupons_lose_value"),
        (
            "Expired: WHEN a coupon has expired THEN the order total SHALL be unchanged",
            "empty_cart_leaves_order_total_unchanged",
        ),
        ("The CSV export escapes commas in product names", "csv_export_lists_product_names"),
        ("Password reset tokens expire after one hour", "password_reset_token_is_created"),
        (
            "Expired: WHEN a customer applies an expired coupon THEN the cart total SHALL be shown",
            "customer_applies_coupon_and_cart_total_is_shown",
        ),
        (
            "A request for an unknown order id on the public endpoint is answered with status 404",
            ("request_for_unknown_order_id_on_public_endpoint", "assert get().status == 400"),
        ),
        (
            "Webhook deliveries are retried with exponential backoff",
            "webhook_delivery_is_signed_once",
        ),
        ("Invoices list the customer's billing address", "invoice_lists_line_items_for_customer"),
        ("Order history is paginated by date", "order_history"),
        ("Invoice export writes a PDF file", "invoice_export_writes_a_pdf_file_error"),
        ("The export job writes a summary row for archived invoices", "export_job_writes_invoices"),
        ("The coupon works correctly", "coupon_works_correctly"),
        ("A coupon halves the amount and logs the amount", "coupon_halves_the_amount"),
        ("The report exports rows as CSV and JSON", "report_exports_rows_as_csv"),
        (
            "A failed login locks the account and sends an email",
            ("failed_login_locks_the_account", "user = User(email=1)\n    assert user.locked"),
        ),
    ],
)
def test_different_statement_is_not_met(criterion, test):
    assert not is_met(criterion, test)


def test_criterion_is_not_met_by_the_test_of_a_sibling_criterion():
    criterion = "Duplicate remote branch ids at distinct paths fail closed"
    sibling = "A stale archive snapshot that hides ids at distinct paths fails closed"
    test = "fails_closed_when_a_stale_archive_snapshot_hides_ids_at_distinct_paths"
    assert is_met(sibling, test, others=[criterion])
    assert not is_met(criterion, test, others=[sibling])


def test_one_shared_title_word_does_not_name_a_test():
    test = ("count", "assert count_items([]) == 0")
    assert find_evidence("Only `count_items` leads anywhere", test) is None


def test_duplicate_criteria_do_not_compete():
    source = "def test_reset_email_has_signed_link():\n    assert send_email().link == 1\n"
    [(_, case)] = create_context({}, {PATH: source}).test_changes.list_changed_tests()
    tests = [parse_test(PATH, case, source)]
    first, second = (parse_criterion(f"AC-{n}: Reset emails have a signed link") for n in (1, 2))
    assert score_tests([first, second], tests)[first] == score_tests([first], tests)[first] != {}


def test_adjacent_words_select_among_tests_with_the_same_words():
    tests = ("order_list_shows_customer_name", "customer_list_shows_order_name")
    assert tests[1] in find_evidence("The customer list shows each order name", *tests).text


def test_added_test_outranks_an_edited_test_with_the_same_words():
    edited = "def test_invoice_total_has_tax():\n    assert total({}) == 5\n"
    added = "def test_invoice_total_has_tax_included():\n    assert total(2) == 6\n"
    criterion = Criterion("The invoice total has tax")
    context = create_context({PATH: edited.format(0)}, {PATH: edited.format(1) + added})
    evidence = MatchedTests(context, [criterion], Measurements()).find_evidence(criterion)
    assert "test_invoice_total_has_tax_included" in evidence.text


def test_criterion_is_not_met_by_a_test_that_many_criteria_select():
    criterion = "The export job writes a summary row for the archived invoices of each customer"
    others = [f"The export job writes {name}" for name in ("headers", "totals", "logs", "dates")]
    assert is_met(criterion, "export_job_writes_invoices")
    assert not is_met(criterion, "export_job_writes_invoices", others=others)


def test_start_of_a_title_outweighs_its_end():
    tests = ("audit_entry_precedes_invoice_total", "invoice_total_precedes_audit_entry")
    assert tests[1] in find_evidence("Invoice total", *tests).text


def test_scenario_selects_the_test_of_its_outcome():
    criterion = "Coupon refund: WHEN an order is canceled THEN the wallet is credited"
    tests = (
        ("coupon_refund_a1", "order = cancel(); assert run() == 1"),
        ("coupon_refund_a2", "wallet = credit(); assert run() == 1"),
    )
    assert tests[1][0] in find_evidence(criterion, *tests).text


def test_criterion_prefers_a_test_that_no_other_criterion_selects():
    criterion = "The invoice export writes totals"
    tests = ("invoice_export_writes_totals_header", "invoice_export_writes_totals_row")
    assert tests[0] in find_evidence(criterion, *tests).text
    assert tests[1] in find_evidence(criterion, *tests, others=["The header is bold"]).text


def test_compound_criterion_is_met_by_a_test_for_each_part():
    criterion = "A failed login locks the account, and the owner receives an alert email"
    tests = ("failed_login_locks_the_account", "owner_receives_an_alert_email")
    assert find_evidence(criterion, tests[0]) == (
        "unverified",
        f"`{PATH}::test_{tests[0]}` may check a part of it.",
    )
    status, text = find_evidence(criterion, *tests)
    assert (status, text.startswith("Matched by wording: ")) == ("met", True)
    assert all(name in text for name in tests)


@pytest.mark.parametrize(
    ("observations", "reason"),
    [
        ({"detects_fault": False}, "it detects no fault"),
        ({"detects_fault": None}, "it was not tried on a fault"),
        ({"outcome": "failed"}, "it did not pass"),
        ({"outcome": "skipped"}, "it did not pass"),
        ({"base_outcome": "passed"}, "it passes on the base too"),
    ],
)
def test_match_that_is_not_evidence_is_only_named(observations, reason):
    assert find_evidence("Coupons expire", "coupon_expires", **observations) == (
        "unverified",
        f"`{PATH}::test_coupon_expires` has similar wording, but {reason}.",
    )


def test_preserved_behavior_must_pass_on_the_base():
    criterion = Criterion("Coupons expire", preserves_behavior=True)
    assert find_evidence(criterion, "coupon_expires", base_outcome="passed").status == "met"
    assert find_evidence(criterion, "coupon_expires").status == "unverified"
    self_declared = replace(criterion, is_self_declared=True)
    assert find_evidence(self_declared, "coupon_expires", base_outcome="passed")[0] == "unverified"


EXPORT = "The nightly export job writes paid orders to the report, and must not write draft orders"
AUDIT = "The audit log of a failed login must not, in any environment, include the password"
RETRY = "When the payment gateway times out, checkout must not automatically retry the card charge"
GUEST = "A guest without a verified address must not be able to open the saved address list"


@pytest.mark.parametrize(
    ("criterion", "test", "opposite_test"),
    [
        (EXPORT, "nightly_export_job_writes_paid_orders", "nightly_export_job_writes_draft_orders"),
        (
            AUDIT,
            "failed_login_audit_log_redacts_password",
            "failed_login_audit_log_includes_password",
        ),
        (
            RETRY,
            "checkout_never_retries_card_charge_when_payment_gateway_times_out",
            "checkout_retries_card_charge_when_payment_gateway_times_out",
        ),
        (
            GUEST,
            "guest_without_verified_address_cannot_open_saved_address_list",
            "guest_without_verified_address_opens_saved_address_list",
        ),
        (
            "The import command must not modify, rename or delete the original source files",
            "import_command_does_not_modify_original_source_files",
            "import_command_deletes_original_source_files",
        ),
        (
            "The cleanup job must not run while a database backup is in progress on the server",
            "cleanup_job_does_not_run_while_database_backup_is_in_progress",
            "cleanup_job_runs_while_database_backup_is_in_progress",
        ),
        (
            "When the global config directory is read, no default config file is created",
            "no_default_config_file_is_created_when_global_config_directory_is_read",
            "default_config_file_is_created_when_global_config_directory_is_read",
        ),
    ],
)
def test_test_that_affirms_a_prohibition_is_not_related(criterion, test, opposite_test):
    assert find_evidence(criterion, test)
    assert not find_evidence(criterion, opposite_test)
