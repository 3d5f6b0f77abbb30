-- name: monthly_visit_volume
SELECT CAST(date_trunc('month', visit_date) AS DATE) AS visit_month, COUNT(*) AS booked, SUM(CASE WHEN status = 'Completed' THEN 1 ELSE 0 END) AS completed, COUNT(DISTINCT patient_id) AS patients_booked FROM visits GROUP BY 1 ORDER BY 1

-- name: last_quarter_billing_summary
SELECT COUNT(*) AS invoice_count, SUM(amount) AS billed, SUM(paid_amount) AS collected, AVG(amount * 1e0) AS avg_invoice, MAX(amount) AS largest_invoice FROM invoices WHERE issued_on >= DATE '2024-10-01' AND issued_on < DATE '2025-01-01'

-- name: no_show_rate_by_lead_time
SELECT channel, CASE WHEN visit_date = booked_on THEN 'Same day' WHEN visit_date <= booked_on + INTERVAL '7 days' THEN 'Within a week' WHEN visit_date <= booked_on + INTERVAL '30 days' THEN 'Within a month' ELSE 'Longer' END AS lead_time, COUNT(*) AS booked, AVG(CASE WHEN status = 'No Show' THEN 1 ELSE 0 END * 1e0) AS no_show_rate FROM visits WHERE status <> 'Cancelled' GROUP BY 1, 2 ORDER BY 1, 2

-- name: weekday_hour_heatmap
SELECT EXTRACT(DOW FROM scheduled_at) AS day_of_week, EXTRACT(HOUR FROM scheduled_at) AS hour_of_day, COUNT(*) AS visit_count, AVG(wait_minutes * 1e0) AS avg_wait FROM visits WHERE status = 'Completed' AND scheduled_at >= TIMESTAMP '2024-01-01 00:00:00' GROUP BY 1, 2 ORDER BY 1, 2

-- name: clinics_with_longest_waits
SELECT c.clinic_name, c.region, COUNT(*) AS visit_count, AVG(v.wait_minutes * 1e0) AS avg_wait, STDDEV_SAMP(v.wait_minutes * 1e0) AS wait_spread, SUM(CASE WHEN v.wait_minutes > 30 THEN 1 ELSE 0 END) AS long_waits FROM visits v JOIN clinics c ON c.clinic_id = v.clinic_id WHERE v.status = 'Completed' AND v.visit_type <> 'Telehealth' GROUP BY c.clinic_name, c.region ORDER BY long_waits DESC, c.clinic_name LIMIT 20

-- name: revenue_by_region_rollup
SELECT COALESCE(c.region, 'All regions') AS region_label, COALESCE(c.clinic_type, 'All types') AS type_label, COUNT(*) AS invoice_count, SUM(i.amount) AS billed, SUM(i.paid_amount) AS collected FROM invoices i JOIN clinics c ON c.clinic_id = i.clinic_id WHERE EXTRACT(YEAR FROM i.issued_on) = 2024 GROUP BY ROLLUP (c.region, c.clinic_type) ORDER BY region_label, type_label

-- name: receivables_aging
SELECT payer, SUM(CASE WHEN issued_on > DATE '2024-12-31' - INTERVAL '30 days' THEN amount - paid_amount ELSE 0 END) AS under_30_days, SUM(CASE WHEN issued_on <= DATE '2024-12-31' - INTERVAL '30 days' AND issued_on > DATE '2024-12-31' - INTERVAL '90 days' THEN amount - paid_amount ELSE 0 END) AS from_30_to_90_days, SUM(CASE WHEN issued_on <= DATE '2024-12-31' - INTERVAL '90 days' THEN amount - paid_amount ELSE 0 END) AS over_90_days FROM invoices WHERE invoice_status IN ('Unpaid', 'Partial') AND issued_on <= DATE '2024-12-31' GROUP BY payer ORDER BY payer

-- name: largest_patient_balances
SELECT p.record_number, p.family_name, COALESCE(p.email, 'no email') AS contact, COUNT(*) AS unsettled_invoices, SUM(i.amount - i.paid_amount) AS balance, MIN(i.issued_on) AS oldest_invoice FROM patients p JOIN invoices i ON i.patient_id = p.patient_id WHERE i.paid_amount < i.amount AND i.invoice_status <> 'Written Off' GROUP BY p.record_number, p.family_name, p.email ORDER BY balance DESC, p.record_number LIMIT 100

-- name: denial_reason_share_by_payer
SELECT payer, denial_reason, COUNT(*) AS denials, SUM(amount) AS denied_amount, COUNT(*) * 1e0 / SUM(COUNT(*)) OVER (PARTITION BY payer) AS share_of_denials FROM invoices WHERE denial_reason IS NOT NULL GROUP BY payer, denial_reason ORDER BY payer, denials DESC, denial_reason

-- name: monthly_revenue_growth
WITH monthly AS (SELECT CAST(date_trunc('month', issued_on) AS DATE) AS bill_month, SUM(amount) AS billed FROM invoices WHERE issued_on < DATE '2025-01-01' GROUP BY 1) SELECT bill_month, billed, billed - LAG(billed) OVER (ORDER BY bill_month) AS change_on_month, billed * 1e0 / NULLIF(LAG(billed, 12) OVER (ORDER BY bill_month), 0) - 1 AS growth_on_year, SUM(billed) OVER (PARTITION BY EXTRACT(YEAR FROM bill_month) ORDER BY bill_month) AS year_to_date FROM monthly ORDER BY bill_month

-- name: leading_diagnoses_by_age_band
WITH counted AS (SELECT CASE WHEN p.birth_date > DATE '2006-12-31' THEN 'Child' WHEN p.birth_date > DATE '1984-12-31' THEN 'Young adult' WHEN p.birth_date > DATE '1959-12-31' THEN 'Middle age' ELSE 'Senior' END AS age_band, SUBSTRING(v.diagnosis_code, 1, 3) AS category, COUNT(*) AS visit_count FROM visits v JOIN patients p ON p.patient_id = v.patient_id WHERE v.diagnosis_code IS NOT NULL AND v.visit_date >= DATE '2024-01-01' GROUP BY 1, 2), ranked AS (SELECT age_band, category, visit_count, ROW_NUMBER() OVER (PARTITION BY age_band ORDER BY visit_count DESC, category) AS place FROM counted) SELECT age_band, place, category, visit_count FROM ranked WHERE place <= 5 ORDER BY age_band, place

-- name: respiratory_visits_moving_average
WITH daily AS (SELECT visit_date, COUNT(*) AS visit_count FROM visits WHERE diagnosis_code LIKE 'J%' AND visit_date >= DATE '2023-07-01' GROUP BY visit_date) SELECT visit_date, visit_count, AVG(visit_count * 1e0) OVER (ORDER BY visit_date ROWS BETWEEN 6 PRECEDING AND CURRENT ROW) AS seven_day_avg FROM daily ORDER BY visit_date

-- name: cardiac_symptoms_in_notes
SELECT s.specialty, COUNT(*) AS mentions, SUM(CASE WHEN v.note LIKE '%referred%' THEN 1 ELSE 0 END) AS referrals, AVG(v.systolic_bp * 1e0) AS avg_systolic FROM visits v JOIN staff s ON s.staff_id = v.staff_id WHERE LOWER(v.note) LIKE '%chest pain%' OR LOWER(v.note) LIKE '%palpitations%' GROUP BY s.specialty ORDER BY mentions DESC, s.specialty

-- name: urgent_visit_outcomes
SELECT SUBSTRING(note, POSITION(';' IN note) + 2, 60) AS outcome, COUNT(*) AS visit_count, AVG(duration_minutes * 1e0) AS avg_duration, AVG(LENGTH(note) * 1e0) AS avg_note_length FROM visits WHERE visit_type = 'Urgent' AND note IS NOT NULL GROUP BY 1 ORDER BY visit_count DESC, outcome

-- name: email_domains_by_insurer
SELECT COALESCE(insurer, 'Uninsured') AS cover, SUBSTRING(email, POSITION('@' IN email) + 1, 40) AS email_domain, COUNT(*) AS patient_count, COUNT(DISTINCT postal_code) AS postal_codes FROM patients WHERE email IS NOT NULL GROUP BY 1, 2 ORDER BY 1, 2

-- name: front_desk_patient_search
SELECT p.record_number, UPPER(p.family_name) || ' (' || p.postal_code || ')' AS patient_label, v.scheduled_at, v.visit_type, v.status, c.clinic_name FROM patients p JOIN visits v ON v.patient_id = p.patient_id JOIN clinics c ON c.clinic_id = v.clinic_id WHERE p.family_name LIKE 'Fenro%' AND v.visit_date BETWEEN DATE '2024-09-01' AND DATE '2024-12-31' ORDER BY v.scheduled_at DESC, v.visit_id LIMIT 200

-- name: clinician_scorecard
SELECT s.staff_name, s.job_title, m.staff_name AS supervisor, COUNT(*) AS visit_count, COUNT(DISTINCT v.patient_id) AS panel_size, SUM(v.duration_minutes) * 1e0 / 60 AS contact_hours, AVG(v.rating * 1e0) AS avg_rating FROM visits v JOIN staff s ON s.staff_id = v.staff_id LEFT JOIN staff m ON m.staff_id = s.supervisor_id WHERE v.status = 'Completed' AND v.visit_date >= DATE '2024-01-01' GROUP BY s.staff_name, s.job_title, m.staff_name ORDER BY visit_count DESC, s.staff_name LIMIT 50

-- name: revenue_against_payroll
WITH payroll AS (SELECT clinic_id, COUNT(*) AS headcount, SUM(salary) AS salaries FROM staff GROUP BY clinic_id), revenue AS (SELECT clinic_id, SUM(paid_amount) AS collected FROM invoices WHERE paid_on BETWEEN DATE '2024-01-01' AND DATE '2024-12-31' GROUP BY clinic_id) SELECT c.region, c.clinic_name, p.headcount, r.collected, r.collected * 1e0 / p.salaries AS payroll_cover, RANK() OVER (PARTITION BY c.region ORDER BY r.collected DESC) AS region_rank FROM clinics c JOIN payroll p ON p.clinic_id = c.clinic_id JOIN revenue r ON r.clinic_id = c.clinic_id ORDER BY c.region, region_rank, c.clinic_name

-- name: drug_spend_and_generic_share
SELECT drug_class, drug_name, COUNT(*) AS scripts, SUM(drug_cost) AS spend, AVG(CASE WHEN is_generic THEN 1 ELSE 0 END * 1e0) AS generic_share, COUNT(filled_on) * 1e0 / COUNT(*) AS fill_rate, SUM(days_supply * (refills + 1)) AS days_authorized FROM prescriptions GROUP BY drug_class, drug_name ORDER BY spend DESC, drug_name

-- name: antibiotics_for_common_colds
SELECT c.region, EXTRACT(YEAR FROM v.visit_date) AS visit_year, COUNT(DISTINCT v.visit_id) AS cold_visits, COUNT(DISTINCT r.visit_id) AS with_antibiotic FROM visits v JOIN clinics c ON c.clinic_id = v.clinic_id LEFT JOIN prescriptions r ON r.visit_id = v.visit_id AND r.drug_class = 'Antibiotic' WHERE v.diagnosis_code LIKE 'J06%' GROUP BY 1, 2 ORDER BY 1, 2

-- name: opioid_prescribers_above_peers
WITH rates AS (SELECT s.staff_name, s.specialty, COUNT(*) AS scripts, SUM(CASE WHEN r.drug_class = 'Opioid' THEN 1 ELSE 0 END) AS opioid_scripts FROM prescriptions r JOIN staff s ON s.staff_id = r.prescriber_id GROUP BY s.staff_name, s.specialty HAVING COUNT(*) >= 30) SELECT a.staff_name, a.specialty, a.scripts, a.opioid_scripts FROM rates a WHERE a.opioid_scripts * 1e0 / a.scripts > (SELECT 1.25 * SUM(b.opioid_scripts) * 1e0 / SUM(b.scripts) FROM rates b WHERE b.specialty = a.specialty) ORDER BY a.opioid_scripts DESC, a.staff_name LIMIT 50

-- name: drugs_prescribed_together
SELECT a.drug_name AS first_drug, b.drug_name AS second_drug, COUNT(*) AS pair_count FROM prescriptions a JOIN prescriptions b ON b.visit_id = a.visit_id AND a.drug_name < b.drug_name GROUP BY a.drug_name, b.drug_name ORDER BY pair_count DESC, first_drug, second_drug LIMIT 25

-- name: nsaid_soon_after_anticoagulant
SELECT a.drug_name AS anticoagulant, n.drug_name AS nsaid, COUNT(DISTINCT a.patient_id) AS patients_at_risk FROM prescriptions a JOIN prescriptions n ON n.patient_id = a.patient_id AND n.prescribed_on BETWEEN a.prescribed_on AND a.prescribed_on + INTERVAL '30 days' WHERE a.drug_class = 'Anticoagulant' AND n.drug_class = 'NSAID' AND a.filled_on IS NOT NULL GROUP BY a.drug_name, n.drug_name ORDER BY 1, 2

-- name: seniors_on_many_drugs
SELECT c.region, COUNT(*) AS seniors, AVG(d.drugs * 1e0) AS avg_drugs, SUM(d.spend) AS spend FROM (SELECT patient_id, COUNT(DISTINCT drug_name) AS drugs, SUM(drug_cost) AS spend FROM prescriptions WHERE prescribed_on >= DATE '2024-01-01' GROUP BY patient_id HAVING COUNT(DISTINCT drug_name) >= 5) d JOIN patients p ON p.patient_id = d.patient_id JOIN clinics c ON c.clinic_id = p.home_clinic_id WHERE p.birth_date < DATE '1960-01-01' GROUP BY c.region ORDER BY c.region

-- name: lab_value_distribution
SELECT test_name, COUNT(result_value) AS results, MIN(result_value) AS lowest, PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY result_value) AS median_value, PERCENTILE_CONT(0.95) WITHIN GROUP (ORDER BY result_value) AS p95_value, MAX(result_value) AS highest FROM lab_results WHERE collected_at >= TIMESTAMP '2024-01-01 00:00:00' GROUP BY test_name ORDER BY test_name

-- name: lab_turnaround_by_quarter
SELECT lab_name, CAST(date_trunc('quarter', collected_at) AS DATE) AS quarter_start, COUNT(*) AS tests, SUM(CASE WHEN reported_at <= collected_at + INTERVAL '24 hours' THEN 1 ELSE 0 END) * 1e0 / COUNT(*) AS within_a_day, COUNT(*) - COUNT(reported_at) AS unreported FROM lab_results GROUP BY 1, 2 ORDER BY 1, 2

-- name: latest_hba1c_control
WITH latest AS (SELECT patient_id, result_value, ROW_NUMBER() OVER (PARTITION BY patient_id ORDER BY collected_at DESC, result_id DESC) AS recency FROM lab_results WHERE test_name = 'HbA1c' AND result_value IS NOT NULL) SELECT COALESCE(p.insurer, 'Uninsured') AS cover, CASE WHEN l.result_value < 7 THEN 'Controlled' WHEN l.result_value < 9 THEN 'Elevated' ELSE 'Poor' END AS control_band, COUNT(*) AS patient_count FROM latest l JOIN patients p ON p.patient_id = l.patient_id WHERE l.recency = 1 AND l.patient_id IN (SELECT patient_id FROM visits WHERE diagnosis_code LIKE 'E11%') GROUP BY 1, 2 ORDER BY 1, 2

-- name: critical_results_without_follow_up
SELECT l.test_name, COUNT(*) AS missed_results, COUNT(DISTINCT l.patient_id) AS patient_count FROM lab_results l WHERE l.result_flag = 'Critical' AND l.collected_at >= TIMESTAMP '2024-01-01 00:00:00' AND l.collected_at < TIMESTAMP '2024-12-01 00:00:00' AND NOT EXISTS (SELECT 1 FROM visits v WHERE v.patient_id = l.patient_id AND v.status = 'Completed' AND v.scheduled_at > l.collected_at AND v.scheduled_at <= l.collected_at + INTERVAL '14 days') GROUP BY l.test_name ORDER BY missed_results DESC, l.test_name

-- name: sharpest_creatinine_rises
SELECT patient_id, collected_at, previous_value, result_value, result_value / previous_value AS rise FROM (SELECT result_id, patient_id, collected_at, result_value, LAG(result_value) OVER (PARTITION BY patient_id ORDER BY collected_at, result_id) AS previous_value FROM lab_results WHERE test_name = 'Creatinine' AND result_value IS NOT NULL) r WHERE result_value > 1.5 * previous_value ORDER BY rise DESC, result_id LIMIT 100

-- name: abnormal_labs_among_smokers
SELECT c.region, s.specialty, COUNT(*) AS tests, SUM(CASE WHEN l.result_flag IN ('High', 'Critical') THEN 1 ELSE 0 END) * 1e0 / COUNT(*) AS high_rate FROM lab_results l JOIN visits v ON v.visit_id = l.visit_id JOIN patients p ON p.patient_id = v.patient_id JOIN staff s ON s.staff_id = v.staff_id JOIN clinics c ON c.clinic_id = v.clinic_id WHERE p.is_smoker AND l.test_name IN ('LDL Cholesterol', 'Triglycerides', 'CRP') GROUP BY c.region, s.specialty ORDER BY c.region, s.specialty

-- name: return_within_thirty_days
WITH sequenced AS (SELECT visit_type, visit_date, LEAD(visit_date) OVER (PARTITION BY patient_id ORDER BY scheduled_at, visit_id) AS next_date FROM visits WHERE status = 'Completed' AND visit_date >= DATE '2024-01-01') SELECT visit_type, COUNT(*) AS visit_count, SUM(CASE WHEN next_date <= visit_date + INTERVAL '30 days' THEN 1 ELSE 0 END) * 1e0 / COUNT(*) AS return_rate FROM sequenced WHERE visit_date < DATE '2024-12-01' GROUP BY visit_type ORDER BY visit_type

-- name: first_visit_cohort_retention
WITH cohorts AS (SELECT patient_id, CAST(date_trunc('quarter', MIN(visit_date)) AS DATE) AS cohort FROM visits WHERE status = 'Completed' GROUP BY patient_id) SELECT c.cohort, EXTRACT(YEAR FROM v.visit_date) AS active_year, COUNT(DISTINCT v.patient_id) AS active_patients FROM cohorts c JOIN visits v ON v.patient_id = c.patient_id WHERE v.status = 'Completed' GROUP BY 1, 2 ORDER BY 1, 2

-- name: visit_frequency_histogram
SELECT CASE WHEN visit_count > 20 THEN 21 ELSE visit_count END AS visits_in_year, COUNT(*) AS patient_count FROM (SELECT p.patient_id, COUNT(v.visit_id) AS visit_count FROM patients p LEFT JOIN visits v ON v.patient_id = p.patient_id AND v.status = 'Completed' AND v.visit_date BETWEEN DATE '2023-01-01' AND DATE '2023-12-31' GROUP BY p.patient_id) per_patient GROUP BY 1 ORDER BY 1

-- name: lapsed_patients_by_clinic
WITH lapsed AS (SELECT patient_id FROM visits WHERE status = 'Completed' AND EXTRACT(YEAR FROM visit_date) = 2023 EXCEPT SELECT patient_id FROM visits WHERE visit_date >= DATE '2024-01-01') SELECT c.clinic_name, COUNT(*) AS lapsed_patients, COUNT(p.email) AS reachable_by_email FROM lapsed l JOIN patients p ON p.patient_id = l.patient_id JOIN clinics c ON c.clinic_id = p.home_clinic_id GROUP BY c.clinic_name ORDER BY lapsed_patients DESC, c.clinic_name LIMIT 30

-- name: cardiovascular_risk_overlap
SELECT COALESCE(p.sex, 'Unknown') AS patient_sex, EXTRACT(YEAR FROM p.birth_date) AS birth_year, COUNT(*) AS patient_count FROM (SELECT patient_id FROM visits WHERE systolic_bp >= 150 INTERSECT SELECT patient_id FROM lab_results WHERE test_name = 'LDL Cholesterol' AND result_value > 130 INTERSECT SELECT patient_id FROM prescriptions WHERE drug_class = 'Antidiabetic') r JOIN patients p ON p.patient_id = r.patient_id GROUP BY 1, 2 ORDER BY 1, 2

-- name: patient_timeline
SELECT visit_date AS event_date, 'Visit' AS event_kind, visit_id AS event_id, visit_type || ': ' || COALESCE(diagnosis_code, status) AS detail FROM visits WHERE patient_id = 1207 UNION ALL SELECT prescribed_on, 'Prescription', prescription_id, drug_name FROM prescriptions WHERE patient_id = 1207 UNION ALL SELECT CAST(collected_at AS DATE), 'Lab', result_id, test_name || ': ' || COALESCE(result_flag, 'Rejected') FROM lab_results WHERE patient_id = 1207 ORDER BY event_date, event_kind, event_id

-- name: patient_spend_deciles
WITH spend AS (SELECT patient_id, SUM(amount) AS billed FROM invoices WHERE issued_on BETWEEN DATE '2024-01-01' AND DATE '2024-12-31' GROUP BY patient_id), banded AS (SELECT billed, NTILE(10) OVER (ORDER BY billed DESC, patient_id) AS decile FROM spend) SELECT decile, COUNT(*) AS patient_count, MIN(billed) AS lowest, SUM(billed) AS total_billed, SUM(billed) * 1e0 / (SELECT SUM(billed) FROM spend) AS share_of_billing FROM banded GROUP BY decile ORDER BY decile

-- name: cost_of_care_by_diagnosis
WITH drugs AS (SELECT visit_id, SUM(drug_cost) AS drug_spend FROM prescriptions GROUP BY visit_id) SELECT v.diagnosis_code, COUNT(*) AS visit_count, SUM(COALESCE(i.amount, 0) + COALESCE(d.drug_spend, 0)) AS total_cost, SUM(CASE WHEN i.invoice_id IS NULL THEN 1 ELSE 0 END) AS not_invoiced FROM visits v LEFT JOIN invoices i ON i.visit_id = v.visit_id LEFT JOIN drugs d ON d.visit_id = v.visit_id WHERE v.visit_date >= DATE '2024-07-01' AND v.diagnosis_code IS NOT NULL GROUP BY v.diagnosis_code ORDER BY total_cost DESC, v.diagnosis_code LIMIT 40

-- name: care_away_from_home_region
SELECT h.region AS home_region, c.region AS treating_region, COUNT(*) AS visit_count, SUM(i.amount) AS billed FROM visits v JOIN patients p ON p.patient_id = v.patient_id JOIN clinics h ON h.clinic_id = p.home_clinic_id JOIN clinics c ON c.clinic_id = v.clinic_id JOIN invoices i ON i.visit_id = v.visit_id WHERE h.region <> c.region AND v.visit_date >= DATE '2023-01-01' GROUP BY h.region, c.region ORDER BY billed DESC, home_region, treating_region

-- name: possible_duplicate_patients
SELECT family_name, birth_date, sex, COUNT(*) AS records, MIN(record_number) AS first_record, MAX(record_number) AS last_record FROM patients WHERE sex IS NOT NULL GROUP BY family_name, birth_date, sex HAVING COUNT(*) > 1 ORDER BY records DESC, family_name, birth_date, sex LIMIT 500
