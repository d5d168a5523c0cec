# JSON Schema of the settings for the PubMed study and the text encoder.
pubmed:
  type: object
  additionalProperties: false
  properties:
    files:
      type: [array, string]
      items: {type: string, minLength: 1}
      description: >-
        Files, folders or patterns of PubMed XML, MEDLINE text, lists of PMIDs, the website's CSV,
        Parquet tables or the SDGNN authors' JSON. Without them, records come from E-utilities.
    query:
      type: [string, "null"]
      minLength: 1
      description: A PubMed search whose hits in `years` are fetched, in place of the journals' records.
    citations:
      type: [string, "null"]
      description: NIH's Open Citation Collection (CSV, plain or in zip or gzip), whose citations are added.
    mesh:
      type: [string, "null"]
      description: >-
        The MeSH tree for `corpus` and for the journals under NLM's rule: a file or an address of
        NLM's descriptor XML or of an `mtrees` file. By default `mesh_tree`, or else NLM's current one.
    years:
      type: [array, integer]
      minItems: 1
      items: {type: integer, minimum: 1000, maximum: 9999}
      description: Publication years to fetch from E-utilities, and to keep in the journal study.
    journals:
      type: [array, integer]
      minimum: 1
      maximum: 1000
      minItems: 1
      items: {type: string, minLength: 1}
      description: Titles, abbreviations or NLM ids (in quotes), or a number N for the N largest journals.
    topics:
      enum: [descriptor, qualifier]
      description: >-
        In the journal study, a topic is a starred MeSH descriptor (the paper's rule); with
        `qualifier`, also one whose qualifier is starred (NLM's rule).
    mesh_tree:
      type: [string, "null"]
      description: A file of the MeSH tree. With it, the journal study counts the branches that the topics lie in.
    mesh_depth:
      type: integer
      minimum: 1
      description: Level of the tree's branches. 1 is a category (C), 2 a subcategory (C01), 3 is C01.748.
    label:
      enum: [interdisciplinary, count]
      description: One topic against several, or the number of topics.
    keep_unlabelled:
      type: boolean
      description: Keep papers without topics as unlabelled nodes, which get predictions.
    eutils:
      type: object
      additionalProperties: false
      properties:
        url: {type: string, pattern: "^https?://", description: Address of the E-utilities.}
        email: {type: [string, "null"], description: Where NCBI can reach you before it blocks a client.}
encoder:
  type: object
  additionalProperties: false
  properties:
    model:
      type: string
      minLength: 1
      description: >-
        A Hugging Face model (`name` or `name@revision`), a model folder, or `tfidf`, which needs
        no download.
    precision:
      enum: [auto, float32, bfloat16]
      description: "`auto` is float32 on CPU and float16 on CUDA. `bfloat16` is approximate, and faster on recent CPUs."
    cache: {type: string, minLength: 1, description: "Folder of the vectors made so far, which projects may share."}
    shards: {type: integer, minimum: 1, maximum: 10000, description: Parallel encoding jobs for each PubMed graph.}
