-- Calls and messages.
-- caller_id: Who called.
-- callee_id: Who was called.
-- occurred_at: When, in UTC.
-- antenna_id: The antenna that served the caller.
-- latitude: The antenna's latitude, in degrees.
-- longitude: The antenna's longitude, in degrees.
-- callee_antenna_id: The antenna that served the callee.
-- callee_latitude: Its latitude, in degrees.
-- callee_longitude: Its longitude, in degrees.
SELECT
    callers.person_id AS caller_id, callees.person_id AS callee_id, occurred_at, antenna_id, latitude, longitude,
    callee_antenna_id, callee_latitude, callee_longitude
FROM store.calls AS calls
JOIN store.people AS callers ON callers.person_key = calls.caller_key
JOIN store.people AS callees ON callees.person_key = calls.callee_key
