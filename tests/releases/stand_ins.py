"""The tiny models are built anew for each run of the tests, so a dump holds stand-ins for their paths and hashes."""


class StandIns:
    def __init__(self, models, families):
        from eliteplm.engines.catalogue import folder_revision

        self._real = {
            "<families>": str(families),
            "<models>": str(models),
            "<revision of the causal model>": folder_revision(models / "causal"),
            "<revision of the masked family>": folder_revision(families / "masked"),
        }

    def put_in(self, text):
        for stand_in, real in self._real.items():
            text = text.replace(real, stand_in)
        return text

    def take_out(self, text):
        for stand_in, real in self._real.items():
            text = text.replace(stand_in, real)
        return text
