"""tracks.py - the Python script of the walk-through in ipp(7). It simulates tracks, fits them and packs the result."""
import json
import random
import zlib


class Track:
    def __init__(self):
        slope = random.uniform(-1, 1)
        self.hits = [(z, slope * z + random.random()) for z in range(50)]

    def residual(self, slope):
        total = 0
        for z, x in self.hits:
            total += (x - slope * z) ** 2
        return total

    def fit(self):
        return min((step / 25 for step in range(-25, 26)), key=self.residual)


def save(tracks):
    return zlib.compress(json.dumps([track.hits for track in tracks]).encode())


def main():
    tracks = [Track() for _ in range(5000)]
    slopes = [track.fit() for track in tracks]
    print(len(slopes), "tracks in", len(save(tracks)), "bytes")


main()
