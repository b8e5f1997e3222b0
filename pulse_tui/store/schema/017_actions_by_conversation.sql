-- Each new chat asks which tools the last one called, which must not read years of other actions.
CREATE INDEX actions_by_conversation ON actions (conversation, tool) WHERE conversation IS NOT NULL;
