//! Glossary parsing and matching over text.
