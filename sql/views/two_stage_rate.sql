-- The adoption rate of a campaign that reaches people who adopt at rate p, and then each adopter's k contacts, who
-- adopt at rate p_social (Goel and Goldstein, Theorem 2).
CREATE MACRO two_stage_rate(p, p_social, k) AS
p::DOUBLE * (1 + k * p_social::DOUBLE) / (1 + k * p::DOUBLE)
