"""An annotator who knows only the pages, as a script without JavaScript would."""

import html
import re

from django.test import Client

from annotation.studies.crowd.invitations import invite, link_of


class Annotator:
    def __init__(self, link):
        self.client, self.link = Client(enforce_csrf_checks=True), link
        self.reload()

    @classmethod
    def of(cls, study):
        person = cls(link_of(*invite(study), ""))
        person.start()
        return person

    def _arrive(self, response):
        self.status, self.page = response.status_code, response.text
        self.link = response.redirect_chain[-1][0] if response.redirect_chain else self.link
        return self.page

    def reload(self, query=""):
        return self._arrive(self.client.get(self.link + query, follow=True))

    def post(self, **fields):
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(\w*)"', self.page))
        return self._arrive(self.client.post(self.link, hidden | fields, follow=True))

    def start(self):
        return self.post(consent="yes")

    @property
    def texts(self):
        return [html.unescape(text) for text in re.findall(r'class="text candidate"[^>]*>([^<]*)', self.page)]

    def answer(self, **chosen):
        """Takes the first choice of each question that `chosen` leaves open."""
        first = dict(reversed(re.findall(r'type="radio" name="([\w-]+)" value="(\w+)"', self.page)))
        return self.post(**first | chosen)

    def answer_all(self, choose=lambda texts: {}):
        seen = []
        while 'id="rating"' in self.page:
            seen.append(self.texts)
            self.answer(**choose(self.texts))
            assert self.status == 200
        return seen
