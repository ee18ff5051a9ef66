//! Plain tables, however they were saved and whatever is wrong with them.

use std::io::Write;

use proptest::prelude::*;
use sartor::{Catalog, Columns, Schema};

use super::{assert_one_problem, described, ids, problems, read, sizes, summary};
use crate::{Scratch, assert_fails};

const CLEAN: &str =
    "id,role,category,colour,price\n007,top,shirt,white,19\n12,bottom,jeans,navy|black,\n";
const CLEAN_SUMMARY: [&str; 2] = ["007: top, shirt, white", "12: bottom, jeans, black|navy"];

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let variants = [
        CLEAN.into(),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,,,\n"),
        CLEAN.replace("12,", "12.0,"),
        CLEAN.replace("007", "'007"),
        CLEAN.replace("007", "=\"007\""),
        CLEAN.to_uppercase().replace("COLOUR", "Color"),
        format!("\u{feff}{CLEAN}"),
        format!("\n \u{feff}{CLEAN}"),
        format!("\u{feff}{CLEAN}\u{feff}{CLEAN}"),
        format!("Spring range, final\n\n{CLEAN}"),
    ];
    for text in &variants {
        let catalog = described(text);
        assert_eq!(summary(&catalog), CLEAN_SUMMARY, "{text:?}");
        assert_eq!(sizes(&catalog, "007"), ["- 19.00 Unknown"], "{text:?}");
        assert_eq!(problems(&catalog), [""; 0], "{text:?}");
    }
    let marked = format!("\u{feff}{CLEAN}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(summary(&described(utf16)), CLEAN_SUMMARY);
}

#[test]
fn a_bad_row_is_reported_and_the_rest_are_kept() {
    let cases: [(&str, &[&str]); 5] = [
        ("007,top,shirt,red,19", &["rows 2 and 4", "007", "colour"]),
        (",top,shirt,red,19", &["row 4", "id is blank"]),
        ("9,top,shirt,red,19,99", &["row 4", "more cells"]),
        ("9,top,\"shirt", &["row 4", "never closed"]),
        (
            "9\u{1b}[2J,top,shirt,red,19",
            &["row 4", "\\u{1b}", "control character"],
        ),
    ];
    for (row, parts) in cases {
        let catalog = described(format!("{CLEAN}{row}\n5,shoes,boots,brown,80\n"));
        assert_eq!(summary(&catalog)[..2], CLEAN_SUMMARY);
        assert_eq!(ids(&catalog), ["007", "12", "5"]);
        assert_one_problem(&catalog, parts);
    }
}

#[test]
fn a_row_of_totals_is_not_an_item() {
    let catalog = read(format!("{CLEAN}---\nTotal,,,,19\n")).unwrap();
    assert_eq!(ids(&catalog), ["007", "12"]);
    assert_one_problem(&catalog, &["row 5", "a total"]);
}

#[test]
fn a_table_that_cannot_be_used_is_refused_with_its_cause() {
    assert_fails(
        read(b"id,name\n1,caf\xe9\n"),
        &["items.csv", "row 2", "UTF-8"],
    );
    assert_fails(
        read("piece,colour\nA,red\nB,red\n"),
        &["no id column", "--id-column", "[\"piece\"]"],
    );
    assert_fails(read("id,colour\n"), &["no items"]);
    assert_fails(read(""), &["no rows"]);
    assert_fails(
        read("id,colour\n1,red\n2,red,x\n3,red,x\n"),
        &["row 3", "2 of the 3 rows"],
    );
}

#[test]
fn a_stray_quote_swallows_no_row() {
    for inches in ["Shorts 9\" inseam", "Shorts 9\"", "Shorts"] {
        for separator in ["\t", ","] {
            let text = format!(
                "id;name;type\n1;\"Wave tee;Tees\n2;Cord;Pants\n3;{inches};Shorts\n4;Kilt;Skirts\n"
            );
            let catalog = described(text.replace(';', separator));
            let expected = [
                "1: top, t-shirt, -",
                "2: bottom, trousers, -",
                "3: bottom, shorts, -",
                "4: bottom, skirt, -",
            ];
            assert_eq!(summary(&catalog), expected, "{text:?}");
            assert_eq!(catalog.get("3").unwrap().title(), Some(inches));
        }
    }
}

#[test]
fn reading_stops_if_every_row_has_a_quote_that_swallows_the_rest() {
    let mut text = String::from("id,type\n");
    for number in 0..1000 {
        text += &format!("{number}\",\"Tee\n");
    }
    assert_one_problem(&read(text).unwrap(), &["never closed", "up to row 1001"]);
}

#[test]
fn a_quoted_cell_keeps_its_lines_and_commas() {
    let catalog = read("id,type,note\n1,Tee,\"Soft\nwarm, light, \"\"dry\"\"\"\n2,Tee,\n").unwrap();
    assert_eq!(ids(&catalog), ["1", "2"]);
    let note = catalog.get("1").unwrap().metadata("note");
    assert_eq!(note, Some("Soft\nwarm, light, \"dry\""));
}

#[test]
fn ids_that_a_spreadsheet_rounded_are_never_merged() {
    for rounded in ["8.71234E+12", "8,71234E+12", "8.7e12", "9E+12"] {
        assert_fails(
            read(format!("id;type\n1;Tee\n{rounded};Tee\n{rounded};Tee\n")),
            &["row 3", "spreadsheet rounded", rounded],
        );
    }
    assert_fails(
        read("id,item_group_id,type\n1,4.1E+11,Tee\n2,4.1E+11,Tee\n"),
        &["spreadsheet rounded", "item_group_id"],
    );
    assert_eq!(ids(&read("id,type\n12E4,Tee\n").unwrap()), ["12E4"]);

    let catalog = read("Handle,Variant SKU\nelm,8.7E+12\n").unwrap();
    assert!(catalog.get("8.7E+12").is_none());
    assert_one_problem(&catalog, &["spreadsheet rounded"]);
}

#[test]
fn a_table_past_a_limit_is_refused() {
    assert_fails(
        read(format!("id{}\n1\n", ",x".repeat(5000))),
        &["4096 columns"],
    );
    assert_fails(read(",".repeat(17 << 20)), &["line longer", "8 MiB"]);
    assert_fails(
        read(format!("id\n{}", "1\n".repeat(2_000_001))),
        &["2,000,000 rows"],
    );
}

#[test]
fn headers_that_say_what_they_are_need_no_flags() {
    let catalog = described(
        "style_code,masterCategory,articleType,baseColour,des_sex,productDisplayName,main_img\n\
         A1,Apparel,Tunics,Teal,F,Dune,a.jpg\n\
         A2,Footwear,Heels,Off White,F,Dune,b.jpg\n\
         A3,Accessories,Watches,Black,M,Dune,c.jpg\n",
    );
    let expected = [
        "A1: top, tunic, turquoise",
        "A2: shoes, court shoes, cream",
        "A3: -, -, -",
    ];
    assert_eq!(summary(&catalog), expected);
    assert!(
        catalog
            .get("A1")
            .unwrap()
            .photo()
            .unwrap()
            .ends_with("a.jpg")
    );
    let report = catalog.import_report().unwrap().to_string();
    for part in [
        "a plain table",
        "id from \"style_code\"",
        "colour from \"baseColour\"",
    ] {
        assert!(report.contains(part), "{report}");
    }
}

#[test]
fn of_several_photos_in_a_cell_the_first_is_read() {
    for (cell, first) in [
        ("a.jpg, b.jpg", "a.jpg"),
        ("a.tiff|b.tiff", "a.tiff"),
        ("red, front.JPG;back.jpg", "red, front.JPG"),
    ] {
        let catalog = read(format!("id,photos\n1,\"{cell}\"\n")).unwrap();
        let photo = catalog.get("1").unwrap().photo().unwrap();
        assert_eq!(photo.file_name().unwrap(), first);
    }
}

/// Each attribute of the table's own schema, with its number of elements.
fn inferred(text: &str, columns: &Columns) -> sartor::Result<Vec<String>> {
    let scratch = Scratch::new();
    let schema = Catalog::open_with(scratch.write("items.csv", text), columns)?.infer_schema()?;
    let mut attributes = Vec::new();
    for attribute in schema.attributes() {
        attributes.push(format!("{} {}", attribute.name, attribute.elements.len()));
    }
    Ok(attributes)
}

#[test]
fn only_label_columns_become_attributes() {
    let text =
        "piece,slot,ton,colour,length,gender\n1,top,Rot,red,70,f\n2,bottom,rot|Blau,red,100,m\n";
    let columns = Columns::new().id("Piece").role("slot");
    assert_eq!(inferred(text, &columns).unwrap(), ["colour 1"]);
    let chosen = columns.clone().attributes(["ton=hue"]);
    assert_eq!(inferred(text, &chosen).unwrap(), ["hue 2"]);
    assert_fails(
        inferred(text, &columns.attributes(["size"])),
        &["size", "gender"],
    );
}

#[test]
fn a_tables_own_schema_has_what_its_titles_say() {
    let mut text = String::from("id,title\n");
    for number in 0..50 {
        text += &format!("t{number},Acme striped shirt\nb{number},Skirt {number}\n");
    }
    let attributes = inferred(&text, &Columns::new()).unwrap();
    assert_eq!(attributes, ["category 2", "pattern 1", "title word 4"]);

    let mut catalog = read(&text).unwrap();
    catalog
        .describe_labels(&catalog.infer_schema().unwrap())
        .unwrap();
    assert_eq!(
        super::label(catalog.get("t0").unwrap(), "title word"),
        "acme|shirt|striped"
    );
}

#[test]
fn a_caller_chooses_which_columns_are_kept() {
    let scratch = Scratch::new();
    let path = scratch.write("items.csv", "id,type,cost,price,link\n1,Tees,4,20,/p/1\n");
    let columns = Columns::new().keep(["Link"]).currency("eur");
    let catalog = Catalog::open_with(&path, &columns).unwrap();
    let kept: Vec<_> = catalog.get("1").unwrap().columns().collect();
    assert_eq!(kept, [("type", "Tees"), ("link", "/p/1")]);
    assert_eq!(sizes(&catalog, "1"), ["- 20.00 EUR Unknown"]);
    assert_fails(
        Catalog::open_with(&path, &Columns::new().keep(["url"])),
        &["url", "link"],
    );
}

/// A workbook with a sheet for each name and text. A cell that starts with a digit is a number.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut files = Vec::new();
    let mut listed = String::new();
    let mut related = String::new();
    for (number, (name, text)) in sheets.iter().enumerate() {
        let mut rows = String::new();
        for (row, line) in (1..).zip(text.lines()) {
            rows += &format!("<row r=\"{row}\">");
            for (column, cell) in ('A'..).zip(line.split(',')) {
                rows += &if cell.starts_with(|c: char| ('1'..='9').contains(&c)) {
                    format!("<c r=\"{column}{row}\"><v>{cell}</v></c>")
                } else {
                    format!("<c r=\"{column}{row}\" t=\"inlineStr\"><is><t>{cell}</t></is></c>")
                };
            }
            rows += "</row>";
        }
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        files.push((format!("xl/worksheets/{number}.xml"), sheet));
        listed += &format!("<sheet name=\"{name}\" sheetId=\"{number}\" r:id=\"r{number}\"/>");
        related += &format!(
            "<Relationship Id=\"r{number}\" Type=\"{RELATIONS}/worksheet\" \
             Target=\"worksheets/{number}.xml\"/>"
        );
    }
    let book = format!("<workbook xmlns:r=\"{RELATIONS}\"><sheets>{listed}</sheets></workbook>");
    files.push(("xl/workbook.xml".into(), book));
    let related = format!("<Relationships>{related}</Relationships>");
    files.push(("xl/_rels/workbook.xml.rels".into(), related));
    let root = format!(
        "<Relationships><Relationship Id=\"r\" Type=\"{RELATIONS}/officeDocument\" \
         Target=\"xl/workbook.xml\"/></Relationships>"
    );
    files.push(("_rels/.rels".into(), root));

    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in files {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_reads_as_its_csv_does() {
    let scratch = Scratch::new();
    let titled = format!("Spring range\n\n{CLEAN}");
    let bytes = workbook(&[("Notes", "Ask before changing"), ("Range", &titled)]);
    let mut catalog = Catalog::open(scratch.write("items.xlsx", bytes)).unwrap();
    catalog.describe_labels(&Schema::builtin()).unwrap();
    assert_eq!(summary(&catalog), CLEAN_SUMMARY);
    assert_eq!(sizes(&catalog, "007"), ["- 19.00 Unknown"]);

    let long_id = workbook(&[("Range", "id,type\n12345678901234567890,Tee")]);
    let rounded = Catalog::open(scratch.write("long.xlsx", long_id));
    assert_fails(rounded, &["row 2", "spreadsheet rounded"]);
    let not_a_workbook = Catalog::open(scratch.write("old.xls", "text"));
    assert_fails(not_a_workbook, &["old.xls", "save it as .xlsx or .csv"]);
}

/// A workbook that declares this as the unpacked size of its sheet, which is its first file.
fn workbook_that_declares(size: u32) -> Vec<u8> {
    let mut bytes = workbook(&[("Range", CLEAN)]);
    // A zip archive gives the size before the file, and again in its directory.
    for (signature, offset) in [(b"PK\x03\x04", 22), (b"PK\x01\x02", 24)] {
        let header = bytes.windows(4).position(|start| start == signature);
        let field = header.unwrap() + offset;
        bytes[field..field + 4].copy_from_slice(&size.to_le_bytes());
    }
    bytes
}

#[test]
fn a_workbook_is_never_unpacked_past_the_limit() {
    let scratch = Scratch::new();
    let huge = scratch.write("huge.xlsx", workbook_that_declares(2 << 30));
    assert_fails(Catalog::open(huge), &["huge.xlsx", "unpacks", "1 GiB"]);
    let understated = scratch.write("small.xlsx", workbook_that_declares(10));
    assert_fails(Catalog::open(understated), &["small.xlsx", "declared"]);
}

/// Pieces of every kind of table, to be put together at random.
const PIECES: &str = concat!(
    r#"(id|handle|sku|item_group_id|color|size|price|option1 name|option1 value|image|type|name|"#,
    r#"parent|configurable_variations|sku=1|id:1|1|2|é|%|[,;\t"| \x00]|,|,|\n|\n|\r){0,50}"#,
);
const MARKUP: &str = concat!(
    r#"(<rss>|\[\{|\{)(<item>|</item>|<g:id>|</g:id>|</rss>|&amp;|&|"handle":|"variants":|"#,
    r#""options":|"id":|[\[\]{},1é]|null|"a"){0,20}"#,
);

proptest! {
    #![proptest_config(crate::cases(600))]

    #[test]
    fn any_text_gives_items_that_can_be_found_or_an_error_that_names_the_file(
        text in prop_oneof![3 => PIECES, 1 => MARKUP],
    ) {
        match read(&text) {
            Ok(catalog) => {
                for item in &catalog {
                    let found = catalog.get(item.id());
                    prop_assert!(found.is_some_and(|found| std::ptr::eq(found, item)));
                }
            }
            Err(error) => prop_assert!(error.to_string().contains("items.csv"), "{}", error),
        }
    }

    #[test]
    fn any_cells_that_are_properly_quoted_come_back_unchanged(
        notes in prop::collection::vec("x[ab,\" \n]{0,8}x", 1..6),
    ) {
        let mut text = String::from("id,colour,size,brand,tags,note,price\n");
        for (number, note) in notes.iter().enumerate() {
            text += &format!("{number},red,M,Acme,new,\"{}\",5\n", note.replace('"', "\"\""));
        }
        let catalog = read(&text).unwrap();
        let read_notes: Vec<_> = catalog.iter().filter_map(|item| item.metadata("note")).collect();
        prop_assert_eq!(read_notes, notes);
    }
}
