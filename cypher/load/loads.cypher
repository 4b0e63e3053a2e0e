// List the loaded files, each with the datasets that its facts got if it is a table.
MATCH (l:KbcLoad)
RETURN l.digest AS digest, l.source AS file, l.datasets AS datasets
ORDER BY file
