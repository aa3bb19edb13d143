"""The item pipeline, which validates each document. It is stored when its page is settled."""

from typing import Any

import orjson
from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from bookcrawler.component import Component
from bookcrawler.extraction import doc_id_of
from bookcrawler.output.documents import timestamp
from bookcrawler.urls import normalize, without_secrets


def is_empty(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def problem_with(item: ItemAdapter) -> str | None:
    """Why an item is no valid document, if it is not."""
    for name in ("url", "title", "text"):
        if not isinstance(item.get(name), str):
            return f"{name} should be text, not {item.get(name)!r:.80}"
    if not normalize(item["url"]) or item["url"].split() != [item["url"]]:
        return f"url should be an absolute http(s) URL, not {item['url']!r:.80}"
    if is_empty(item["title"]) and is_empty(item["text"]):
        return "it has neither title nor text"
    for name, value in item.items():
        rules = item.get_field_meta(name)
        if is_empty(value):
            if rules.get("required"):
                return f"it has no {name}"
        elif "test" in rules and not rules["test"](value):
            return f"{name} should be {rules['expected']}, not {value!r:.80}"
    try:
        orjson.dumps(dict(item))
    except TypeError as error:
        return f"it cannot be written as JSON: {error}"
    return None


class Validate(Component):
    """Send an invalid item to the rejects file, with the reason; stamp a valid one."""

    def process_item(self, item: Any) -> Any:
        adapter = ItemAdapter(item)
        if isinstance(adapter.get("url"), str):
            adapter["url"] = without_secrets(adapter["url"])
        if problem := problem_with(adapter):
            shown = {name: _loggable(value) for name, value in adapter.items()}
            self.run.rejects.append({"reason": problem, "item": shown})
            self.stats.inc_value("documents/rejected")
            raise DropItem(problem)
        adapter["doc_id"] = doc_id_of(adapter["url"])
        adapter["fetched_at"] = timestamp()
        return item


def _loggable(value: object) -> object:
    try:
        orjson.dumps(value)
    except TypeError:
        return ascii(value)
    return value
