use hostcheck_state::{CheckKind, Subject};
use serde_json::json;

use crate::support::{FAILED, Fixture, NEVER, OK, foreign, with_fields};

fn fixture() -> Fixture {
    let finding = |code: &str| format!(r#""finding":{{"code":"{code}","message":"m"}}"#);
    let lines = [
        with_fields(&foreign("mended", "failed"), &finding("superseded")),
        with_fields(&foreign("mended", "ok"), r#""identity":"reviewer""#),
        with_fields(&foreign("own", "ok"), r#""identity":"writer""#),
        with_fields(&foreign("failing", "failed"), &finding("standing")),
        with_fields(&foreign("edited", "failed"), &finding("stale")),
        with_fields(
            &foreign("mended", "ok"),
            r#""kind":"conformance","schema_ref":"rules@1""#,
        ),
        with_fields(&foreign("own", "ok"), r#""kind":"x-walk""#),
        with_fields(&foreign("own", "failed"), r#""kind":"x-walk""#),
        foreign("doubted", "ok"),
        foreign("doubted", "FAILED"),
    ];
    Fixture::holding(lines.concat())
}

fn counts([never, ok, failed, stale, damaged]: [u64; 5]) -> serde_json::Value {
    json!({"never_checked": never, "checked_ok": ok, "check_failed": failed, "check_stale": stale, "behind_damage": damaged})
}

#[test]
fn health_counts_the_current_subjects_and_lists_what_stands_failed() {
    let subjects = ["mended", "own", "failing", "edited", "doubted", "new"].map(|entity| {
        let hash = if entity == "edited" { "h2" } else { "h" };
        Subject::new(entity, hash)
            .pinned("rules@2")
            .authored_by(Some("writer"))
    });
    let health = serde_json::to_value(fixture().ledger().health(subjects).unwrap()).unwrap();
    assert_eq!(health["records"], 9);
    assert_eq!(health["verification"], counts([1, 2, 1, 1, 1]));
    assert_eq!(health["conformance"], counts([5, 0, 0, 1, 0]));
    assert_eq!(
        health["foreign"],
        json!({"x-walk": {"records": 2, "ok": 0, "failed": 1}})
    );
    assert_eq!(
        health["independence"],
        json!({"confirmed_independent": 1, "self_checked": 1, "unconfirmable": 0})
    );
    assert_eq!(health["failures"].as_array().unwrap().len(), 1);
    assert_eq!(health["failures"][0]["finding"]["code"], "standing");
    assert_eq!(
        (
            &health["damage"][0]["line"],
            &health["damage"][0]["entities"]
        ),
        (&json!(10), &json!(["doubted"]))
    );
}

#[test]
fn an_entity_counts_once_however_its_hash_grows_and_shrinks() {
    let lines = ["h", "longer", "hh", "the longest", "h"]
        .map(|hash| foreign("a", "ok").replace("\"h\"", &format!("{hash:?}")));
    let fixture = Fixture::holding(lines.concat() + &foreign("b", "failed"));
    assert_eq!(
        json!(fixture.ledger().health_as_recorded().unwrap().verification),
        counts([0, 1, 1, 0, 0])
    );
    assert_eq!(fixture.state("a"), OK);
}

#[test]
fn many_states_come_in_the_order_of_their_subjects() {
    let subjects = ["mended", "doubted", "failing", "new"].repeat(20);
    let subjects: Vec<_> = subjects
        .into_iter()
        .map(|entity| Subject::new(entity, "h"))
        .collect();
    let states = fixture()
        .ledger()
        .snapshot()
        .unwrap()
        .states(&subjects, CheckKind::Verification);
    let answers = states
        .into_iter()
        .map(|state| state.map_err(|damage| damage.line));
    assert!(answers.eq([OK, Err(10), FAILED, NEVER].repeat(20)));
}

#[test]
fn without_subjects_it_counts_the_newest_verdicts() {
    let fixture = fixture();
    let health = fixture.ledger().health_as_recorded().unwrap();
    assert_eq!(json!(health.verification), counts([0, 2, 2, 0, 1]));
    assert_eq!(json!(health.conformance), counts([0, 1, 0, 0, 0]));
    assert!(
        health
            .failures
            .iter()
            .map(|record| &record.entity)
            .eq(["failing", "edited"])
    );
    let snapshot = fixture.ledger().snapshot().unwrap();
    assert_eq!(
        snapshot.entities(),
        ["doubted", "edited", "failing", "mended", "own"]
    );
}
