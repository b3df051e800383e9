#!/usr/bin/env bash
# Jython runs threads, generators and Python's own library.
# packages: jython
cat >work.py <<'END'
import collections, decimal, difflib, hashlib, json, re, threading
texts = [open('/usr/share/common-licenses/' + name).read() for name in ['GPL-2', 'GPL-3', 'LGPL-2', 'LGPL-2.1']]
results = {}
def compare(i):
    first, second = texts[i].split(), texts[(i + 1) % 4].split()
    results[i] = difflib.SequenceMatcher(None, first, second).get_opcodes()
threads = [threading.Thread(target=compare, args=[i]) for i in range(4)]
for thread in threads: thread.start()
for thread in threads: thread.join()
print len(results), hashlib.sha256(json.dumps(results, sort_keys=True)).hexdigest()
print sorted(collections.Counter(re.findall(r'\w{12,}', ' '.join(texts))).items())
decimal.getcontext().prec = 500
print decimal.Decimal(2).sqrt(), sum(n * n % 7 for n in xrange(2000000))
END
jython -Dpython.cachedir.skip=true work.py
