"""The label sets of Gabrilovich and Markovitch, Appendix A."""

from collections.abc import Collection

from crawler import InputError

# Table 8.
RCV1_SETS = {
    "topic-16": "e142 gobit e132 c313 e121 godd ghea e13 c183 m143 gspo c13 e21 gpol m14 c15",
    "topic-10A": "e31 c41 c151 c313 c31 m13 ecat c14 c331 c33",
    "topic-10B": "m132 c173 g157 gwea grel c152 e311 c21 e211 c16",
    "topic-10C": "c34 c13 gtour c311 g155 gdef e21 genv e131 c17",
    "topic-10D": "c23 c411 e13 gdis c12 c181 gpro c15 g15 c22",
    "topic-10E": "c172 e513 e12 ghea c183 gdip m143 gcrim e11 gvio",
    "industry-16": "i81402 i79020 i75000 i25700 i83100 i16100 i1300003 i14000 i3302021 i8150206 i0100132 "
    "i65600 i3302003 i8150103 i3640010 i9741102",
    "industry-10A": "i47500 i5010022 i3302021 i46000 i42400 i45100 i32000 i81401 i24200 i77002",
    "industry-10B": "i25670 i61000 i81403 i34350 i1610109 i65600 i3302020 i25700 i47510 i9741110",
    "industry-10C": "i25800 i41100 i42800 i16000 i24800 i02000 i34430 i36101 i24300 i83100",
    "industry-10D": "i1610107 i97400 i64800 i0100223 i48300 i81502 i34400 i82000 i42700 i81402",
    "industry-10E": "i33020 i82003 i34100 i66500 i1300014 i34531 i16100 i22450 i22100 i42900",
}

# Table 9.
MESH_SETS = {
    "10A": "B-Lymphocytes; Metabolism, Inborn Errors; Creatinine; Hypersensitivity; "
    "Bone Diseases, Metabolic; Fungi; New England; Biliary Tract; Forecasting; Radiation",
    "10B": "Thymus Gland; Insurance; Historical Geographic Locations; Leukocytes; Hemodynamics; Depression; "
    "Clinical Competence; Anti-Inflammatory Agents, Non-Steroidal; Cytophotometry; Hydroxy Acids",
    "10C": "Endothelium, Vascular; Contraceptives, Oral, Hormonal; Acquired Immunodeficiency Syndrome; "
    "Gram-Positive Bacteria; Diarrhea; Embolism and Thrombosis; Health Behavior; Molecular Probes; "
    "Bone Diseases, Developmental; Referral and Consultation",
    "10D": "Antineoplastic and Immunosuppressive Agents; Receptors, Antigen, T-Cell; Government; "
    "Arthritis, Rheumatoid; Animal Structures; Bandages; Italy; Investigative Techniques; "
    "Physical Sciences; Anthropology",
    "10E": "HTLV-BLV Infections; Hemoglobinopathies; Vulvar Diseases; Polycyclic Hydrocarbons, Aromatic; "
    "Age Factors; Philosophy, Medical; Antigens, CD4; Computing Methodologies; Islets of Langerhans; "
    "Regeneration",
}


def choose_set(typed: str | None, names: Collection[str], corpus: str) -> str:
    """The name that the user means, or the first if they gave none."""
    for name in names:
        if typed is None or name.lower() == str(typed).lower():
            return name
    raise InputError(f"{corpus} has no label set {typed!r}; choose from {', '.join(names)}.")
