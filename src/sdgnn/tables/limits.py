"""The largest input that is read. Anything larger is refused before it is parsed."""

TABLE_BYTES = 4 * 10**9  # a text table, or Parquet, once unpacked
XML_BYTES = 10**9  # GraphML, GEXF or a workbook, once unpacked
NETWORK_TEXT_BYTES = 2 * 10**8  # GML or Pajek, once unpacked
VALUES = 2 * 10**9  # a table's cells, or a matrix's stored values
CLASSES = 10_000
