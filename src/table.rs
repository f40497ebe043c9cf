//! Reads a CSV file by its headings, also after a spreadsheet has saved it.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// The rows below the headings, without the empty ones. Rows count from 0, and in messages from 1.
pub struct Table {
    path: PathBuf,
    header: csv::StringRecord,
    rows: Vec<csv::StringRecord>,
    decimal_comma: bool,
}

impl Table {
    /// The table in `text`, which came from `path`. It must have at least two columns.
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let delimiter = text.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let records =
            reader.from_reader(text.as_bytes()).into_records().collect::<Result<Vec<_>, _>>();
        let mut records = records.map_err(|error| Error::in_file(path, error))?.into_iter();
        let filled = |row: &csv::StringRecord| row.iter().filter(|cell| !cell.is_empty()).count();
        // A lone cell above the headings is a title, or Excel's `sep=;`.
        let header = records.find(|row| filled(row) > 1);
        Ok(Self {
            path: path.to_owned(),
            header: header.ok_or_else(|| Error::in_file(path, "it has no header"))?,
            rows: records.filter(|row| filled(row) > 0).collect(),
            decimal_comma: delimiter != b',',
        })
    }

    /// The numbers of the rows.
    pub fn rows(&self) -> std::ops::Range<usize> {
        0..self.rows.len()
    }

    /// The place of the column `name`, whatever its letter case and spaces.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|heading| heading.replace(' ', "").eq_ignore_ascii_case(name))
    }

    /// A cell, which may be empty.
    pub fn text(&self, row: usize, name: &str) -> Result<&str> {
        let column =
            self.column(name).ok_or_else(|| self.error(format!("it has no column {name}")))?;
        let cell = self.rows.get(row).and_then(|cells| cells.get(column));
        cell.ok_or_else(|| self.error(format!("row {} has no {name}", row + 1)))
    }

    /// A cell that holds a finite number.
    pub fn number(&self, row: usize, name: &str) -> Result<f64> {
        let cell = self.text(row, name)?;
        let number =
            if self.decimal_comma { cell.replace(',', ".").parse() } else { cell.parse::<f64>() };
        let finite = number.ok().filter(|number| number.is_finite());
        finite.ok_or_else(|| self.wrong(row, name, format!("is `{cell}`, not a number")))
    }

    /// A cell that holds a finite number, or nothing.
    pub fn optional_number(&self, row: usize, name: &str) -> Result<Option<f64>> {
        (!self.text(row, name)?.is_empty()).then(|| self.number(row, name)).transpose()
    }

    /// A cell that holds a whole number from 0 up.
    pub fn count<T: TryFrom<u64>>(&self, row: usize, name: &str) -> Result<T> {
        let number = self.number(row, name)?;
        let whole = Some(number as u64).filter(|&whole| whole as f64 == number);
        let count = whole.and_then(|whole| whole.try_into().ok());
        count.ok_or_else(|| self.wrong(row, name, format!("is {number:?}, not a possible count")))
    }

    /// An error about a cell.
    pub fn wrong(&self, row: usize, name: &str, what: String) -> Error {
        self.error(format!("row {}: {name} {what}", row + 1))
    }

    /// An error about the file.
    pub fn error(&self, message: String) -> Error {
        Error::in_file(&self.path, message)
    }
}
