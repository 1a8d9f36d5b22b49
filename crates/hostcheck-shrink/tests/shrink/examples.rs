//! The worked examples in the comments above pairing and placement.

use crate::support::{Files, comparison};

fn changes(before: Files<'_>, after: Files<'_>) -> Vec<String> {
    comparison(before, after)
        .changes()
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn pairing_leaves_a_test_that_only_has_its_place_taken() {
    let base = "it('sums', () => assert.equal(total([2, 3]), 5));
it('coupon', () => assert.equal(discount(100, 10), 90));
it('tax', () => assert.equal(tax(50), 60));";
    let revision = base
        .replace("coupon", "takes coupons")
        .replace("90", "90.0")
        .replace("'tax'", "'ships'")
        .replace("tax(50), 60", "postage('NZ'), 12");
    assert_eq!(
        changes(&[("cart.test.js", base)], &[("basket.test.js", &revision)]),
        [
            "test \"coupon\" rewrote `assert.equal(discount(100, 10), 90)` as `assert.equal(discount(100, 10), 90.0)`",
            "test \"tax\" is gone",
        ]
    );
}

#[test]
fn placement_gives_one_claim_to_one_assertion() {
    let base = "it('totals', () => {
  assert.equal(total([2, 3]), 5);
  assert.equal(total([]), 0);
  assert.equal(tax(50), 60);
  assert.equal(discount(100, 10), 90);
});";
    let revision = "it('totals', () => {
  assert.equal(total([2, 3]), 5);
  assert.ok(discount(100, 10));
});
it('totals: empty', () => { assert.equal(total([]), 0); });";
    assert_eq!(
        changes(&[("a.test.js", base)], &[("a.test.js", revision)]),
        [
            "test \"totals\" lost the assertion `assert.equal(tax(50), 60)`",
            "test \"totals\" weakened `assert.equal(discount(100, 10), 90)` to `assert.ok(discount(100, 10))`",
        ]
    );
}
