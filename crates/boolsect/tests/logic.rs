//! Formulas against their truth tables.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use boolsect::logic::{Assignment, Circuit, Cnf, Dnf, Expr, Lit, MAX_NESTING, Solver, Term};
use boolsect::{Cancel, Random};
use rand::{RngExt, SeedableRng};

const VARS: usize = 5;
const NAMES: [&str; VARS] = ["a", "--no-b", "c d", "true", "say \"\\\""];

fn points() -> impl Iterator<Item = Assignment> {
    (0..1 << VARS).map(|bits| Assignment::from_words(VARS, [bits]))
}

fn table(f: impl Fn(&Assignment) -> bool) -> Vec<bool> {
    points().map(|x| f(&x)).collect()
}

fn parse(text: &str) -> Result<Expr, String> {
    Expr::parse(text, |name| NAMES.iter().position(|known| *known == name))
        .map_err(|e| e.to_string())
}

fn random_lit(rng: &mut Random) -> Lit {
    Lit::new(rng.random_range(0..VARS), rng.random())
}

fn random_dnf(rng: &mut Random) -> Dnf {
    let term = |rng: &mut Random| Term::new((0..rng.random_range(1..5)).map(|_| random_lit(rng)));
    (0..rng.random_range(0..9)).filter_map(|_| term(rng)).collect()
}

fn random_expr(depth: usize, rng: &mut Random) -> Expr {
    if depth == 0 {
        return Expr::Lit(random_lit(rng));
    }
    let parts = (0..rng.random_range(0..4)).map(|_| random_expr(depth - 1, rng)).collect();
    let expr = [Expr::And, Expr::Or, Expr::Xor][rng.random_range(0..3)](parts);
    if rng.random() { !expr } else { expr }
}

#[test]
fn minimised_is_equivalent_prime_irredundant_and_canonical() {
    let rng = &mut Random::seed_from_u64(1);
    for _ in 0..300 {
        let dnf = random_dnf(rng);
        let (small, truth) = (dnf.minimised(), table(|x| dnf.eval(x)));
        assert_eq!(table(|x| small.eval(x)), truth);
        assert_eq!(table(|x| small.factored().eval(x)), truth);
        for (i, term) in small.terms.iter().enumerate() {
            let mut other = small.clone();
            other.terms.remove(i);
            assert_ne!(table(|x| other.eval(x)), truth);
            for lit in term.lits() {
                assert_ne!(table(|x| other.eval(x) || term.without(lit.var()).eval(x)), truth);
            }
        }
        let minterm = |x: Assignment| Term::new((0..VARS).map(|var| x.lit(var)));
        let minterms: Dnf = points().filter(|x| dnf.eval(x)).filter_map(minterm).collect();
        assert_eq!(minterms.minimised(), small);
    }
}

#[test]
fn printed_expressions_read_back() {
    let rng = &mut Random::seed_from_u64(2);
    for _ in 0..300 {
        let expr = random_expr(3, rng);
        let read = parse(&expr.display(|var| NAMES[var])).unwrap();
        assert_eq!(table(|x| read.eval(x)), table(|x| expr.eval(x)));
    }
}

#[test]
fn clauses_have_the_models_of_their_expression() {
    let rng = &mut Random::seed_from_u64(3);
    for _ in 0..100 {
        let expr = random_expr(3, rng);
        let mut cnf = Cnf::new(VARS);
        cnf.require(&expr);
        cnf.exactly_one(&[0, 1, 2].map(|var| Lit::new(var, true)));
        let mut solver = Solver::from(&cnf);
        for x in points() {
            let lits: Vec<Lit> = (0..VARS).map(|var| x.lit(var)).collect();
            let one = (0..3).filter(|&var| x.get(var)).count() == 1;
            assert_eq!(solver.solve(&lits), expr.eval(&x) && one);
        }
    }
}

#[test]
fn shared_literals_are_drawn_out() {
    let term = |vars: &[usize]| Term::new(vars.iter().map(|&var| Lit::new(var, true))).unwrap();
    let dnf: Dnf = [term(&[0, 1]), term(&[0, 2]), term(&[3])].into_iter().collect();
    assert_eq!(dnf.factored().display(|var| ["a", "b", "c", "d"][var]), "d | a & (b | c)");
}

#[test]
fn implication_and_sets_are_shorthands() {
    assert_eq!(parse("a->--no-b"), parse("!a | --no-b"));
    let level = |text| Expr::parse(text, |name| name.strip_prefix("level=")?.parse().ok());
    assert_eq!(level("level in {2, '3'}").unwrap(), level("level=2 | level=3").unwrap());
}

#[test]
fn bad_expressions_name_the_place_and_the_cause() {
    assert_eq!(parse("a & z").unwrap_err(), "at character 5: unknown name `z`");
    assert_eq!(parse("(a").unwrap_err(), "at character 3: expected `)`");
    assert_eq!(parse("a & 'c").unwrap_err(), "at character 5: this quote is never closed");
    assert!(parse(&"(".repeat(100 * MAX_NESTING)).unwrap_err().contains("nest more than"));
}

#[test]
fn random_assignments_have_the_density_asked() {
    let rng = &mut Random::seed_from_u64(4);
    for density in [0.0, 0.01, 0.3, 0.5, 0.97, 1.0] {
        let ones = Assignment::random(100_001, density, rng).count_ones();
        assert!((ones as f64 / 100_001.0 - density).abs() < 0.005);
    }
}

#[test]
fn a_cover_that_must_pass_the_limit_is_given_up_early() {
    let parity = |vars| {
        let sum = Expr::Xor((0..vars).map(|var| Expr::Lit(Lit::new(var, true))).collect());
        // Enough for 1,000 terms: a call of the solver for each literal, and a look at each decision.
        let looks = AtomicUsize::new(0);
        let patience = Cancel::when(move || looks.fetch_add(1, Relaxed) == 1000 * vars * vars);
        let cover = Circuit::of(&sum).unwrap().cover(true, &patience);
        (cover.map(|dnf| dnf.terms.len()), !patience.is_cancelled())
    };
    assert_eq!([10, 15, 30].map(parity), [(Some(512), true), (None, true), (None, true)]);
}

#[test]
fn a_hopeless_search_can_be_cancelled_and_the_solver_used_again() {
    const HOLES: usize = 20;
    let sits = |pigeon, hole| Lit::new(pigeon * HOLES + hole, true);
    let homeless = sits(HOLES + 1, 0);
    let mut solver = Solver::default();
    for pigeon in 0..=HOLES {
        solver.add_clause((0..HOLES).map(|hole| sits(pigeon, hole)).chain([homeless]));
        for (other, hole) in itertools::iproduct!(0..pigeon, 0..HOLES) {
            solver.add_clause([!sits(pigeon, hole), !sits(other, hole)]);
        }
    }
    solver.cancel_by(&Cancel::after(Duration::from_millis(50)));
    assert_eq!(solver.try_solve(&[!homeless]), Err(boolsect::Cancelled));
    solver.cancel_by(&Cancel::new());
    assert_eq!(solver.try_solve(&[homeless]), Ok(true));
}
