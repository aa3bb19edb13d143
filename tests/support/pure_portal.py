"""A mock Pure portal: the listings in the markup of real ones, the rest as others describe it."""

from html import escape

from crawling import Answer, plain

ORGANISATION = "/en/organisations/centre"


def build_portal(site, members, cap=75, per_page=50):
    """`members` maps a profile's slug to its publications, each a dict with a `slug`."""
    site.pages["/robots.txt"] = plain("User-Agent: *\nDisallow: /*?*format=rss\n")
    everything = {work["slug"]: work for works in members.values() for work in works}

    def listing(path, kind, links):
        chunks = [links[at : at + per_page] for at in range(0, len(links), per_page)] or [[]]
        paths = [path] + [f"{path}?page={number}" for number in range(1, len(chunks))]
        for number, chunk in enumerate(chunks):
            results = "".join(f'<li class="{kind}"><h3 class="title">{a}</h3></li>' for a in chunk)
            pager = "".join(
                f'<a class="nextLink" href="{p}">Next</a>' for p in paths[number + 1 :][:1]
            )
            site.pages[paths[number]] = Answer(
                '<html><head><meta name="robots" content="noindex"></head><body>'
                f'<a href="/en/publications/">All</a><a href="{path}?format=rss">RSS</a>'
                f'<ul>{results}</ul><nav class="pages">{pager}</nav></body></html>'
            )

    def works_at(path, works):
        links = [f'<a href="{site.url}/en/publications/{w["slug"]}">A work</a>' for w in works]
        listing(path, "list-result-item", links)

    people = [f'<a rel="Person" href="{site.url}/en/persons/{slug}/">Name</a>' for slug in members]
    listing(f"{ORGANISATION}/persons/", "grid-result-item", people)
    works_at(f"{ORGANISATION}/publications/", list(everything.values())[:cap])
    for slug, works in members.items():
        works_at(f"/en/persons/{slug}/publications/", works)
    for slug, work in everything.items():
        site.pages[f"/en/publications/{slug}/"] = Answer(publication_page(work))


def publication_page(work):
    cited = [("title", work["title"]), ("doi", work.get("doi"))]
    cited += [("publication_date", str(work.get("year") or ""))]
    cited += [("author", name) for name in work["authors"]]
    cited += [("author_email", "someone@example.org")]
    metas = "".join(f'<meta name="citation_{k}" content="{escape(v)}">' for k, v in cited if v)
    profiles = ", ".join(f'<a rel="Person" href="{url}">Name</a>' for url in work["author_urls"])
    keywords = "".join(f"<li><span>{escape(word)}</span></li>" for word in work["keywords"])
    return f"""<html><head>{metas}</head><body><h1>{escape(work["title"])}</h1>
        <div class="introduction"><p class="relations persons">{profiles}</p></div>
        <div class="rendering_researchoutput_abstractportal">
        <div class="textblock">{escape(work["text"] or "")}</div></div>
        <table class="properties"><tr class="status"><td>
        <span class="date">{work.get("published") or ""}</span></td></tr></table>
        <div class="keyword-group"><ul class="relations keywords">{keywords}</ul></div>
        </body></html>"""
