#pragma once

#include "config/setting.hpp"

/// Settings of the input formats `csv` and `parquet`.
namespace quern::keys {

QUERN_SETTING<std::string> kRowsAs(
    {.name = "quern.rows.as",
     .fallback = "json",
     .help = "How a mapper gets a row of CSV or Parquet: `json`, or `tsv` for escaped fields."});
QUERN_SETTING<StringList> kRowsColumns(
    {.name = "quern.rows.columns",
     .help = "The columns of CSV or Parquet that a mapper gets, in order. By default, all."});
QUERN_SETTING<std::string> kRowsEncoding(
    {.name = "quern.rows.encoding",
     .fallback = "UTF-8",
     .help = "The encoding of CSV files, as `iconv -l` names it."});
QUERN_SETTING<std::string> kRowsDelimiter(
    {.name = "quern.rows.delimiter",
     .help = "The character between fields of CSV, or `tab` or `space`. By default it is found in "
             "each file."});
QUERN_SETTING<int> kRowsHeader(
    {.name = "quern.rows.header",
     .help = "The line of each CSV file that names the columns, or 0 if none does. By default it "
             "is the first below any title."});
QUERN_SETTING<std::string> kRowsQuotes(
    {.name = "quern.rows.quotes",
     .fallback = "doubled",
     .help = "How a quote is written inside a quoted field of CSV: `doubled`, or `backslash` as "
             "Spark does. With `none`, no field is quoted."});
QUERN_SETTING<std::string> kRowsRagged(
    {.name = "quern.rows.ragged",
     .fallback = "fail",
     .help = "What to do with a row of CSV that is not as wide as the header: `fail`, or `fit`, "
             "which adds nulls or drops fields."});
QUERN_SETTING<ByteSize> kRowsLongest(
    {.name = "quern.rows.longest",
     .fallback = "4m",
     .help = "The most bytes that a row of CSV may have, up to `256m`."});

}  // namespace quern::keys
