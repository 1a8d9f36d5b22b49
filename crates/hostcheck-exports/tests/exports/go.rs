use crate::{assert_each, assert_exports};

#[test]
fn arity_counts_names_less_the_variadic() {
    assert_each(
        "a.go",
        "F",
        &[
            (
                "3",
                "package a\nfunc F[T any](a, b T, c func(x, y int), rest ...int) {}",
            ),
            ("2", "package a\nfunc F(int, string)"),
            ("1", "package a\nvar (\n G, F = 1, func(a int) {}\n)"),
            ("2", "package a\nvar F func(a, b int)"),
            ("1", "package a\nvar F = f\nfunc f(a int) {}"),
            ("absent", "package a\nfunc f(a int) { F := 1 }"),
            ("data", "package a\nconst F = 1"),
            ("data", "package a\ntype F func(a int)"),
            ("undecided", "package a\nvar F = wrap(f)"),
            ("undecided", "package a\nfunc (t T) F(a int) {}"),
            ("2", "package a\nfunc broken( {\nfunc F(a, b int) {}\n"),
        ],
    );
}

#[test]
fn a_file_stands_for_its_package() {
    assert_exports(
        &[
            (
                "a/a.go",
                "package a\nimport kit \"example.com/m/internal/text\"\ntype T[K any] struct{}\nvar Alias = kit.Make\nfunc low() {}\n",
            ),
            (
                "a/b.go",
                "package a\nfunc (t *T[K]) Run(a, b int) {}\nfunc Beside(a int) {}\n",
            ),
            (
                "a/os_linux.go",
                "package a\nfunc Same(a int) {}\nfunc Differs(a int) {}\n",
            ),
            (
                "a/os_windows.go",
                "package a\nfunc Same(a int) {}\nfunc Differs() {}\n",
            ),
            ("a/a_test.go", "package a\nfunc Helper() {}\n"),
            (
                "a/gen.go",
                "//go:build ignore\n\npackage main\nfunc Generate() {}\n",
            ),
            (
                "internal/text/text.go",
                "package text\nfunc Make(a, b, c int) {}\n",
            ),
            ("go.mod", "module example.com/m\n"),
        ],
        &[
            ("T.Run", "2"),
            ("Beside", "1"),
            ("Alias", "3"),
            ("Same", "1"),
            ("Differs", "undecided"),
            ("low", "private"),
            ("Helper", "absent"),
            ("Generate", "absent"),
            ("T.Other", "absent"),
        ],
    );
}
