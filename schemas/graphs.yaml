# JSON Schema of the settings for graph sources.
mirror:
  type: [string, "null"]
  description: A folder of raw benchmark files as `<dataset>/<file name>`, used in place of downloads.
datasets:
  type: object
  description: Your own graphs, by name.
  additionalProperties:
    type: object
    additionalProperties: false
    required: [nodes]
    properties:
      nodes:
        type: string
        minLength: 1
        description: A table with a row per node, a feature matrix (.npy, .npz), or a GraphML, GEXF, GML or Pajek file.
      edges:
        type: string
        minLength: 1
        description: A table with a row per edge, or an adjacency matrix. A network file needs none.
      label:
        type: [string, integer]
        description: The column to predict, by default `label`; or a .npy file of labels.
      id:
        type: [string, integer]
        description: The column of node ids; by default the one whose values the edges name.
      ends:
        type: array
        items: {type: [string, integer]}
        minItems: 2
        maxItems: 2
        description: The two columns of `edges` that name nodes; by default those that match the ids.
      numbered_from:
        enum: [0, 1]
        description: The number of the first node, if the edges name nodes by their row.
      features:
        type: [string, array]
        items: {type: [string, integer]}
        description: A list of columns, or a matrix or table file. By default the columns that describe a node.
      text:
        type: [string, integer, array]
        items: {type: [string, integer]}
        description: Columns to embed with `encoder`, in place of the other columns.
      ignore:
        type: [string, integer, array]
        items: {type: [string, integer]}
        description: Columns that are not features.
      split:
        type: [string, integer, array]
        items: {type: [string, integer]}
        description: A column of train, val and test, or a list of such columns, for the protocol `fixed`.
      missing:
        type: [string, number, array, object]
        items: {type: [string, number]}
        additionalProperties:
          type: [string, number, array]
          items: {type: [string, number]}
        description: The values that stand for an empty cell, or such a list for each column; `[]` for none.
      task:
        enum: [classification, regression]
        description: Whether the label is a class or a number; by default from its values.
      exact_labels:
        type: boolean
        description: Accept labels that differ only in case or spacing as different classes.
      directed:
        type: boolean
        description: Whether edges have a direction; by default only if a network file says so.
      weight:
        type: [string, integer]
        description: The column of edge weights, by default `weight` if there is one.
      keep_nodes: &kept_rows
        type: object
        additionalProperties:
          type: [string, number, boolean, array]
          items: {type: [string, number, boolean]}
        description: Keep only the nodes with these values, a value or a list for each column.
      keep_edges:
        <<: *kept_rows
        description: Keep only the edges with these values, a value or a list for each column.
