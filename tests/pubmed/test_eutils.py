from concurrent.futures import ThreadPoolExecutor

import pytest

from sdgnn import SdgnnError, read_pubmed, storage
from sdgnn.pubmed import eutils
from sdgnn.pubmed.download import download
from tests.pubmed.samples import article, book, chain, document

ERROR = b"<eSearchResult><ERROR>Backend failed</ERROR></eSearchResult>"


@pytest.fixture
def client(server, tmp_path, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    monkeypatch.setattr(eutils, "BACKOFF", 0)
    monkeypatch.setitem(eutils.INTERVAL, "key", 0)
    return eutils.EUtilities(server.url, "someone@example.org", tmp_path / "lock")


def test_parallel_clients_share_the_rate_limit(server, tmp_path, monkeypatch):
    monkeypatch.delenv("NCBI_API_KEY", raising=False)
    clients = [eutils.EUtilities(server.url, None, tmp_path / "lock") for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        start = eutils.time.monotonic()
        assert list(pool.map(lambda client: client.search("fish"), clients)) == [[]] * 4
    for number, request in enumerate(server.requests, 1):
        assert request["time"] - start > number / 3
        assert "api_key" not in request


def test_a_search_past_the_cap_is_split(server, client):
    days = "2020/01/31", "2020/02/01"
    server.hits = {
        n: ("fish", {"crdt": days[n > 10_000], "dp": days[n % 2]}) for n in range(1, 10_010)
    }
    assert client.search("fish") == list(server.hits)
    sent = {key: server.requests[0][key] for key in ("tool", "email", "api_key")}
    assert sent == {"tool": "sdgnn", "email": "someone@example.org", "api_key": "made-up-key"}


def test_a_search_that_lists_fewer_ids_than_it_counts_fails(server, client):
    ids = b"<Id>1</Id>" * eutils.CAP
    server.script = [(200, b"<r><Count>10000</Count><IdList>%b</IdList></r>" % ids)]
    with pytest.raises(SdgnnError, match="counted 10,000 hits"):
        client.search("fish")


def one_hit(notes):
    hit = "<Count>1</Count><IdList><Id>7</Id></IdList>"
    translation = "<QueryTranslation>fishes[MeSH Terms]</QueryTranslation>"
    return 200, f"<eSearchResult>{hit}{translation}{notes}</eSearchResult>".encode()


@pytest.mark.parametrize(
    "notes",
    [
        "<ErrorList><PhraseNotFound>larvea</PhraseNotFound></ErrorList>",
        "<ErrorList><FieldNotFound>larvea</FieldNotFound></ErrorList>",
        '<WarningList><QuotedPhraseNotFound>"reef larvea"</QuotedPhraseNotFound></WarningList>',
    ],
)
def test_a_term_that_pubmed_dropped_stops_the_search_at_once(server, client, notes):
    server.script = [one_hit(notes)]
    with pytest.raises(SdgnnError, match=r"does not know the .*larvea"):
        client.search("fish")
    assert len(server.requests) == 1


def test_the_translated_query_and_its_count_are_logged(server, client, caplog):
    caplog.set_level("INFO", "sdgnn")
    server.script = [one_hit("<WarningList><PhraseIgnored>of</PhraseIgnored></WarningList>")]
    assert client.search("fish") == [7]
    assert "as fishes[MeSH Terms], and counts 1 hits" in caplog.text


@pytest.mark.parametrize(
    "reply",
    [(429, b""), (502, b""), (400, ERROR), (200, ERROR), (200, b"<html>"), (200, document()[:-5])],
    ids=["429", "502", "backend", "error", "html", "cut"],
)
def test_passing_faults_are_retried(server, client, reply):
    server.hits, server.records = {1: ("fish", {})}, {1: article(1)}
    server.script = [reply, None, reply]
    assert client.search("fish") == [1]
    assert client.fetch([1])[1] == {1}
    assert len(server.requests) == 4


def test_an_error_inside_a_200_reply_is_not_zero_hits(server, client):
    server.script = [(200, ERROR)] * eutils.ATTEMPTS
    with pytest.raises(SdgnnError, match="Backend failed"):
        client.search("fish")


def test_a_refusal_is_not_retried_and_the_key_is_not_repeated(server, client, caplog):
    body = b'{"error": "API key invalid", "api-key": "made-up-key"}'
    server.script = [(429, body), (400, body)]
    with pytest.raises(SdgnnError, match=r"HTTP 400.*API key invalid") as caught:
        client.search("fish")
    assert len(server.requests) == 2
    assert "HTTP 429" in caplog.text
    assert "made-up-key" not in str(caught.value) + caplog.text


def test_a_download_resumes_and_reports_what_did_not_come(server, client, tmp_path):
    server.records = chain(1, 450) | {7: book(7)}
    del server.records[9]
    arguments = "fish", list(range(1, 451)), tmp_path / "a.xml.gz", tmp_path / "a.json"
    server.script = [None, None, (403, b"")]
    with pytest.raises(SdgnnError, match="HTTP 403"):
        download(client, *arguments)
    assert not (tmp_path / "a.xml.gz").exists()

    damaged = tmp_path / "a.xml.gz.parts" / "201.xml.gz"
    damaged.write_bytes(damaged.read_bytes()[:-9])
    server.requests.clear()
    download(client, *arguments)
    asked = {int(id) for request in server.requests for id in request["id"].split(",")}
    assert asked == {9, *range(201, 451)}
    assert set(read_pubmed(tmp_path / "a.xml.gz")["pmid"]) == set(range(1, 451)) - {7, 9}
    assert storage.read_json(tmp_path / "a.json")["undelivered"] == [9]
