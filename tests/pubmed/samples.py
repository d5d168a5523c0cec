"""Small made-up records in PubMed's format."""

from workflow_scripts import parse_pubmed

HEADER = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">\n'
)


def heading(name, flag="Y", qualifier="N"):
    return (
        f'<MeshHeading><DescriptorName MajorTopicYN="{flag}">{name}</DescriptorName>'
        f'<QualifierName MajorTopicYN="{qualifier}">methods</QualifierName></MeshHeading>'
    )


def reference(pmid, kind=' IdType="pubmed"'):
    ids = f"<ArticleIdList><ArticleId{kind}>{pmid}</ArticleId></ArticleIdList>"
    return f"<Reference><Citation>A paper.</Citation>{ids}</Reference>"


def citation(
    pmid,
    version=1,
    date="<Year>2020</Year>",
    journal="J One",
    journal_title="Journal of one",
    journal_id="0014030",
    title="A title.",
    abstract="<AbstractText>An abstract.</AbstractText>",
    topics=("Fishes",),
    mesh="",
    in_article="",
    in_citation="",
    attributes="",
):
    mesh += "".join(map(heading, topics))
    return (
        f'<MedlineCitation{attributes}><PMID Version="{version}">{pmid}</PMID>'
        "<DateRevised><Year>2024</Year></DateRevised>"
        f"<Article><Journal><JournalIssue><Volume>1234</Volume><PubDate>{date}</PubDate>"
        f"</JournalIssue><Title>{journal_title}</Title><ISOAbbreviation>Iso.</ISOAbbreviation>"
        f"</Journal><ArticleTitle>{title}</ArticleTitle>"
        f"{abstract and f'<Abstract>{abstract}</Abstract>'}{in_article}</Article>"
        f"<MedlineJournalInfo><MedlineTA>{journal}</MedlineTA>"
        f"<NlmUniqueID>{journal_id}</NlmUniqueID></MedlineJournalInfo>"
        f"{mesh and f'<MeshHeadingList>{mesh}</MeshHeadingList>'}{in_citation}</MedlineCitation>"
    )


def article(pmid, cites=(), data="", **fields):
    data += f"<ReferenceList>{''.join(map(reference, cites))}</ReferenceList>" if cites else ""
    return (
        f"<PubmedArticle>{citation(pmid, **fields)}<PubmedData>{data}</PubmedData></PubmedArticle>"
    )


def book(pmid):
    return (
        f"<PubmedBookArticle><BookDocument><PMID>{pmid}</PMID></BookDocument></PubmedBookArticle>"
    )


def deletion(*pmids):
    ids = "".join(f'<PMID Version="1">{pmid}</PMID>' for pmid in pmids)
    return f"<DeleteCitation>{ids}</DeleteCitation>"


def document(*entries):
    return (HEADER + "<PubmedArticleSet>\n" + "\n".join(entries) + "\n</PubmedArticleSet>").encode()


def write(path, *entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(document(*entries))
    return path


def parsed(folder, *files):
    """The tables of records of `files`, each a path or a list of its entries."""
    records = [folder / f"{number}.parquet" for number in range(len(files))]
    for file, output in zip(files, records, strict=True):
        file = write(output.with_suffix(".xml"), *file) if isinstance(file, list) else file
        parse_pubmed.main(file, None, output)
    return records


def chain(first, count, **fields):
    """Papers that each cite the one before; those with an even PMID have two topics."""
    return {
        pmid: article(
            pmid,
            cites=[pmid - 1],
            title=f"Paper {pmid}.",
            topics=["Fishes", "Diet"][: 2 - pmid % 2],
            **fields,
        )
        for pmid in range(first, first + count)
    }
