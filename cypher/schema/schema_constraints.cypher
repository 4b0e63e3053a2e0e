// Create the constraints and indexes. The one on ids must come first, as a load into an empty graph
// creates only that one before it adds the concepts.
CREATE CONSTRAINT kbc_concept_id IF NOT EXISTS FOR (c:Concept) REQUIRE c.id IS UNIQUE;
CREATE CONSTRAINT kbc_concept_uri IF NOT EXISTS FOR (c:Concept) REQUIRE c.uri IS UNIQUE;
CREATE CONSTRAINT kbc_candidate_key IF NOT EXISTS FOR ()-[c:CANDIDATE]-() REQUIRE c.key IS UNIQUE;
CREATE INDEX kbc_concept_name IF NOT EXISTS FOR (c:Concept) ON (c.name);
CREATE INDEX kbc_concept_external_id IF NOT EXISTS FOR (c:Concept) ON (c.external_id);
CREATE INDEX kbc_removed_key IF NOT EXISTS FOR (f:KbcRemovedFact) ON (f.key);
CREATE INDEX kbc_candidate_status IF NOT EXISTS FOR ()-[c:CANDIDATE]-() ON (c.status);
CREATE INDEX kbc_candidate_recorded IF NOT EXISTS FOR ()-[c:CANDIDATE]-() ON (c.recorded);
CREATE INDEX kbc_decision_key IF NOT EXISTS FOR (d:KbcDecision) ON (d.key);
CREATE INDEX kbc_decision_batch IF NOT EXISTS FOR (d:KbcDecision) ON (d.batch);
CREATE INDEX kbc_decision_revision IF NOT EXISTS FOR (d:KbcDecision) ON (d.revision);
CALL db.awaitIndexes(3600);
