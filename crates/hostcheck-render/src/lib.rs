//! A closeout's result as text, Markdown, SARIF or JUnit XML.
