// Constraints and indexes
CREATE CONSTRAINT kbc_concept_id IF NOT EXISTS FOR (c:Concept) REQUIRE c.id IS UNIQUE;
CREATE CONSTRAINT kbc_concept_uri IF NOT EXISTS FOR (c:Concept) REQUIRE c.uri IS UNIQUE;
CREATE CONSTRAINT kbc_candidate_key IF NOT EXISTS FOR ()-[c:CANDIDATE]-() REQUIRE c.key IS UNIQUE;
CREATE INDEX kbc_concept_name IF NOT EXISTS FOR (c:Concept) ON (c.name);
