"""Take no for an answer: leave a host that refuses its start page, or page after page."""

from scrapy.http import Response

from bookcrawler.component import Component
from bookcrawler.frontier import Fate
from bookcrawler.scheduling.visit import Verdict, visit_of

_IN_A_ROW = 5


class Refusals(Component):
    def process_spider_input(self, response: Response) -> None:
        visit = visit_of(response)
        lease = visit.lease
        status = f"HTTP {response.status}"
        if response.status not in (401, 403):
            lease.refusals = 0
            return
        lease.refusals += 1
        if visit.entry.depth == 0:
            lease.stop = f"it refused the start page ({status}); ask its owner for access"
        elif lease.refusals >= _IN_A_ROW:
            lease.stop = (
                f"it refused {_IN_A_ROW} pages in a row ({status}); ask its owner for access"
            )
        raise Verdict(Fate.REFUSED, status)
