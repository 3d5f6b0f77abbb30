-- A synthetic chain of clinics, 2021 to 2024: clinics, staff, patients, visits, prescriptions, lab results and invoices. The engine is not tuned on this suite.

-- Every draw hashes a row number joined to a label, so that columns are independent.
-- Squaring or cubing a uniform draw skews it towards the first values.

CREATE TABLE clinics AS
SELECT
    (i + 1)::INT AS clinic_id,
    ['Alder', 'Birch', 'Cedar', 'Elm', 'Hazel', 'Juniper', 'Larch', 'Maple', 'Rowan', 'Willow'][1 + i % 10]
        || ' ' || ['Park', 'Hill', 'Bridge', 'Square', 'Harbor', 'Valley', 'Gate', 'Meadow', 'Lake', 'Ridge', 'Grove', 'Point'][1 + i // 10]
        || ' Clinic' AS clinic_name,
    ['North', 'South', 'East', 'West', 'Central', 'Coast'][1 + (hash(i || 'region') % 6)::INT] AS region,
    ['Family Practice', 'Family Practice', 'Family Practice', 'Urgent Care', 'Specialist Center'][1 + (hash(i || 'type') % 5)::INT] AS clinic_type,
    (4 + hash(i || 'rooms') % 28)::SMALLINT AS exam_rooms,
    DATE '2001-01-01' + (hash(i || 'opened') % 7000)::INT AS opened_on,
    hash(i || 'lab') % 10 < 4 AS has_lab
FROM range(120) t(i);

CREATE TABLE staff AS
SELECT
    (i + 1)::INT AS staff_id,
    (1 + i % 120)::INT AS clinic_id,
    'Clinician ' || lpad((i + 1)::VARCHAR, 4, '0') AS staff_name,
    ['Physician', 'Physician', 'Physician', 'Nurse Practitioner', 'Nurse', 'Physician Assistant', 'Resident'][1 + (hash(i || 'job') % 7)::INT] AS job_title,
    ['General Medicine', 'Internal Medicine', 'Pediatrics', 'Cardiology', 'Orthopedics', 'Dermatology', 'Endocrinology', 'Psychiatry', 'Neurology', 'Pulmonology'][1 + floor(10 * pow(hash(i || 'specialty') % 1000 / 1e3, 2))::INT] AS specialty,
    CASE WHEN i >= 120 THEN (1 + i % 120)::INT END AS supervisor_id,
    DATE '2005-01-01' + (hash(i || 'hired') % 5800)::INT AS hired_on,
    (58000 + hash(i || 'salary') % 1900 * 100)::DECIMAL(10,2) AS salary,
    hash(i || 'full time') % 10 < 8 AS is_full_time
FROM range(2400) t(i);

CREATE TABLE patients AS
SELECT
    (i + 1)::INT AS patient_id,
    'MRN-' || lpad((i * 7919 % 99999989)::VARCHAR, 8, '0') AS record_number,
    ['Bra', 'Cle', 'Dru', 'Fen', 'Glo', 'Hux', 'Jor', 'Kle', 'Mur', 'Plo', 'Quo', 'Sne', 'Tre', 'Vor', 'Wex', 'Zan'][1 + (hash(i || 'name a') % 16)::INT]
        || ['ba', 'de', 'fi', 'go', 'lu', 'ma', 'ne', 'pi', 'ro', 'su', 'ta', 'vo'][1 + (hash(i || 'name b') % 12)::INT]
        || ['brix', 'dwen', 'folt', 'gorn', 'lusk', 'mwick', 'nock', 'quist', 'thorn', 'velt'][1 + (hash(i || 'name c') % 10)::INT] AS family_name,
    CASE WHEN hash(i || 'sex') % 100 < 53 THEN 'F' WHEN hash(i || 'sex') % 100 < 99 THEN 'M' END AS sex,
    DATE '1935-01-01' + (hash(i || 'born') % 31000)::INT AS birth_date,
    (10000 + floor(1800 * pow(hash(i || 'postal') % 100000 / 1e5, 2))::INT * 41)::VARCHAR AS postal_code,
    CASE WHEN hash(i || 'has email') % 100 < 78 THEN 'patient' || (i + 1) || '@'
        || ['mail.example', 'post.example', 'inbox.example', 'home.example', 'work.example', 'campus.example'][1 + floor(6 * pow(hash(i || 'domain') % 1000 / 1e3, 2))::INT] END AS email,
    CASE WHEN hash(i || 'insured') % 100 < 88 THEN
        ['Public Health Fund', 'Bluefern Mutual', 'Northquill Care', 'Oakmere Assurance', 'Silverreed Health', 'Tidewell Cover', 'Workers Benefit Pool', 'Student Cover'][1 + floor(8 * pow(hash(i || 'insurer') % 1000 / 1e3, 2))::INT] END AS insurer,
    (1 + floor(120 * pow(hash(i || 'home') % 100000 / 1e5, 1.5)))::INT AS home_clinic_id,
    DATE '2020-01-01' + (hash(i || 'registered') % 366)::INT AS registered_on,
    CASE WHEN hash(i || 'asked') % 100 < 90 THEN hash(i || 'smoker') % 100 < 17 END AS is_smoker
FROM range((400000 * ${SF})::BIGINT) t(i);

CREATE TABLE visits AS
WITH drawn AS (
    SELECT
        i,
        floor(400000 * ${SF} * pow(hash(i || 'patient') % 10000000 / 1e7, 1.8))::BIGINT AS p,
        DATE '2021-01-01' + floor(1461 * pow(i / (3200000e0 * ${SF}), 0.88))::INT AS visit_date,
        1 + floor(20 * pow(hash(i || 'diagnosis') % 10000 / 1e4, 2))::INT AS d,
        hash(i || 'status') % 100 AS s
    FROM range((3200000 * ${SF})::BIGINT) t(i)
), placed AS (
    -- Four visits in five are at the patient's home clinic.
    SELECT *, CASE WHEN hash(i || 'away') % 5 > 0 THEN 1 + floor(120 * pow(hash(p || 'home') % 100000 / 1e5, 1.5))::INT
                   ELSE 1 + (hash(i || 'clinic') % 120)::INT END AS clinic_id
    FROM drawn
)
SELECT
    (i + 1)::BIGINT AS visit_id,
    (p + 1)::INT AS patient_id,
    clinic_id::INT AS clinic_id,
    (clinic_id + 120 * floor(20 * pow(hash(i || 'staff') % 1000 / 1e3, 1.4)))::INT AS staff_id,
    visit_date,
    visit_date::TIMESTAMP + to_minutes(420 + 5 * (hash(i || 'slot a') % 72 + hash(i || 'slot b') % 84)::INT) AS scheduled_at,
    visit_date - floor(60 * pow(hash(i || 'lead') % 1000 / 1e3, 3))::INT AS booked_on,
    ['Consultation', 'Follow-up', 'Urgent', 'Telehealth', 'Annual Checkup', 'Vaccination', 'Procedure'][1 + floor(7 * pow(hash(i || 'type') % 1000 / 1e3, 1.7))::INT] AS visit_type,
    ['Phone', 'Phone', 'Web', 'Web', 'App', 'Front Desk', 'Referral'][1 + (hash(i || 'channel') % 7)::INT] AS channel,
    CASE WHEN s < 85 THEN 'Completed' WHEN s < 94 THEN 'Cancelled' ELSE 'No Show' END AS status,
    CASE WHEN s < 81 THEN ['J06', 'I10', 'E11', 'M54', 'Z00', 'F41', 'J45', 'K21', 'E78', 'N39', 'L30', 'R51', 'F32', 'M17', 'E03', 'H66', 'I48', 'G43', 'D50', 'S93'][d]
        || '.' || floor(10 * pow(hash(i || 'subcode') % 1000 / 1e3, 2))::INT END AS diagnosis_code,
    CASE WHEN s < 85 THEN floor(-(10 + clinic_id % 13) * ln((1 + hash(i || 'wait') % 10000) / 1e4))::SMALLINT END AS wait_minutes,
    CASE WHEN s < 85 THEN (8 + floor(70 * pow(hash(i || 'duration') % 1000 / 1e3, 3)))::SMALLINT END AS duration_minutes,
    CASE WHEN s < 85 AND hash(i || 'measured') % 10 < 7 THEN (92 + hash(p || 'pressure') % 48 + hash(i || 'pressure now') % 28)::SMALLINT END AS systolic_bp,
    CASE WHEN s < 85 AND hash(i || 'rated') % 10 < 3 THEN (5 - floor(5 * pow(hash(i || 'rating') % 1000 / 1e3, 2.5)))::SMALLINT END AS rating,
    CASE WHEN s < 85 AND hash(i || 'noted') % 10 < 6 THEN
        ['Reports', 'Presents with', 'Complains of', 'Returns with', 'Called about'][1 + (hash(i || 'verb') % 5)::INT]
        || ' ' || ['mild', 'moderate', 'severe', 'intermittent', 'worsening', 'persistent'][1 + (hash(i || 'severity') % 6)::INT]
        || ' ' || ['cough', 'back pain', 'fatigue', 'headache', 'fever', 'sore throat', 'rash', 'dizziness', 'joint pain', 'nausea', 'insomnia', 'chest pain', 'shortness of breath', 'palpitations'][1 + floor(14 * pow(hash(i || 'symptom') % 1000 / 1e3, 1.6))::INT]
        || ' for ' || (2 + hash(i || 'days') % 40) || ' days; '
        || ['advised rest and fluids', 'medication adjusted', 'blood tests ordered', 'referred to specialist', 'review in two weeks', 'no action needed', 'imaging requested', 'discussed diet and exercise'][1 + (hash(i || 'outcome') % 8)::INT] END AS note
FROM placed;

CREATE TABLE prescriptions AS
WITH drawn AS (
    SELECT v.*, v.visit_id * 3 + n AS i, 1 + floor(24 * pow(hash((v.visit_id * 3 + n) || 'drug') % 10000 / 1e4, 1.9))::INT AS d
    FROM range(3) t(n), visits v
    WHERE v.status = 'Completed' AND hash(v.visit_id || 'prescribed') % 100 < [36, 14, 5][n + 1]
)
SELECT
    i::BIGINT AS prescription_id,
    visit_id,
    patient_id,
    staff_id AS prescriber_id,
    visit_date AS prescribed_on,
    ['Amoxicillin', 'Lisinopril', 'Atorvastatin', 'Metformin', 'Ibuprofen', 'Omeprazole', 'Amlodipine', 'Sertraline', 'Salbutamol', 'Levothyroxine', 'Azithromycin', 'Losartan', 'Prednisone', 'Naproxen', 'Simvastatin', 'Fluoxetine', 'Doxycycline', 'Tramadol', 'Insulin Glargine', 'Cetirizine', 'Warfarin', 'Pantoprazole', 'Oxycodone', 'Apixaban'][d] AS drug_name,
    ['Antibiotic', 'Antihypertensive', 'Statin', 'Antidiabetic', 'NSAID', 'Acid Reducer', 'Antihypertensive', 'Antidepressant', 'Bronchodilator', 'Hormone', 'Antibiotic', 'Antihypertensive', 'Steroid', 'NSAID', 'Statin', 'Antidepressant', 'Antibiotic', 'Opioid', 'Antidiabetic', 'Antihistamine', 'Anticoagulant', 'Acid Reducer', 'Opioid', 'Anticoagulant'][d] AS drug_class,
    [5, 7, 14, 30, 30, 30, 60, 90][1 + (hash(i || 'supply') % 8)::INT]::SMALLINT AS days_supply,
    floor(6 * pow(hash(i || 'refills') % 1000 / 1e3, 3))::SMALLINT AS refills,
    hash(i || 'generic') % 100 < 82 AS is_generic,
    ((300 + d * 90 + hash(i || 'cost') % 2500)::INT * CASE WHEN hash(i || 'generic') % 100 < 82 THEN 0.01 ELSE 0.06 END)::DECIMAL(9,2) AS drug_cost,
    CASE WHEN hash(i || 'filled') % 100 < 89 THEN visit_date + floor(12 * pow(hash(i || 'delay') % 1000 / 1e3, 3))::INT END AS filled_on
FROM drawn
ORDER BY i;

CREATE TABLE lab_results AS
WITH drawn AS (
    SELECT v.*, v.visit_id * 4 + n AS i, 1 + floor(12 * pow(hash((v.visit_id * 4 + n) || 'test') % 10000 / 1e4, 1.5))::INT AS k
    FROM range(4) t(n), visits v
    WHERE v.status = 'Completed' AND hash(v.visit_id || 'tested') % 100 < [24, 18, 12, 6][n + 1]
), measured AS (
    SELECT *,
        scheduled_at + to_seconds(900 + (hash(visit_id || 'collected') % 3600)::INT) AS collected_at,
        CASE WHEN hash(i || 'rejected') % 100 >= 2 THEN 0.6 + hash(patient_id || 'level' || k) % 1000 / 2.5e3 + 0.9 * pow(hash(i || 'level') % 1000 / 1e3, 3) END AS level
    FROM drawn
)
SELECT
    i::BIGINT AS result_id,
    visit_id,
    patient_id,
    ['Glucose', 'Hemoglobin', 'HbA1c', 'LDL Cholesterol', 'Creatinine', 'TSH', 'Potassium', 'ALT', 'Vitamin D', 'CRP', 'Ferritin', 'Triglycerides'][k] AS test_name,
    collected_at,
    CASE WHEN hash(i || 'pending') % 100 >= 1 THEN collected_at + to_seconds(1800 + floor(300000 * pow(hash(i || 'turnaround') % 10000 / 1e4, 3))::INT) END AS reported_at,
    round(level * [95, 13.5, 5.6, 110, 0.95, 2.2, 4.2, 28, 35, 3, 120, 130][k], 2)::DOUBLE AS result_value,
    CASE WHEN level > 1.7 THEN 'Critical' WHEN level > 1.3 THEN 'High' WHEN level >= 0.7 THEN 'Normal' WHEN level < 0.7 THEN 'Low' END AS result_flag,
    ['In House', 'In House', 'In House', 'Regional Lab', 'Regional Lab', 'Reference Lab'][1 + (hash(visit_id || 'lab') % 6)::INT] AS lab_name
FROM measured
ORDER BY i;

-- About three completed visits in four are invoiced; the rest are covered by a flat fee.
CREATE TABLE invoices AS
WITH drawn AS (
    SELECT v.visit_id, v.patient_id, v.clinic_id,
        v.visit_date + (hash(v.visit_id || 'issued') % 6)::INT AS issued_on,
        coalesce(p.insurer, 'Self Pay') AS payer,
        ((3500 + v.duration_minutes::INT * 310 + floor(120000 * pow(hash(v.visit_id || 'amount') % 10000 / 1e4, 9))::INT) * 0.01)::DECIMAL(10,2) AS amount,
        hash(v.visit_id || 'settled') % 100 AS s
    FROM visits v JOIN patients p ON p.patient_id = v.patient_id
    WHERE v.status = 'Completed' AND hash(v.visit_id || 'invoiced') % 100 < 74
)
SELECT
    (visit_id + 50000000)::BIGINT AS invoice_id,
    visit_id,
    patient_id,
    clinic_id,
    issued_on,
    payer,
    amount,
    (CASE WHEN s < 82 THEN amount WHEN s < 88 THEN amount * 0.4 ELSE 0 END)::DECIMAL(10,2) AS paid_amount,
    CASE WHEN s < 88 THEN issued_on + floor(110 * pow(hash(visit_id || 'paid') % 1000 / 1e3, 2.2))::INT END AS paid_on,
    CASE WHEN s < 82 THEN 'Paid' WHEN s < 88 THEN 'Partial' WHEN s < 94 OR payer = 'Self Pay' THEN 'Unpaid' WHEN s < 98 THEN 'Denied' ELSE 'Written Off' END AS invoice_status,
    CASE WHEN s BETWEEN 94 AND 97 AND payer <> 'Self Pay' THEN
        ['Missing authorization', 'Coding error', 'Service not covered', 'Duplicate claim', 'Coverage expired', 'Filed too late'][1 + floor(6 * pow(hash(visit_id || 'denial') % 1000 / 1e3, 2))::INT] END AS denial_reason
FROM drawn
ORDER BY visit_id;
