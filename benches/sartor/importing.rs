//! Reading exports and describing them from their words, at sizes that show how the time grows.

use std::fmt::Write;

use criterion::Criterion;
use sartor::{Catalog, CompatibilityModel};

const TYPES: [&str; 5] = [
    "Women > Coats & Jackets",
    "Men > Tops > Shirts",
    "Women > Jeans",
    "Accessories",
    "Men > Shoes",
];
const TITLES: [&str; 5] = [
    "Quilted Parka with Hood",
    "Slim Fit Striped Linen Shirt",
    "High Rise Wide Leg Jean",
    "Leather Belt",
    "Suede Chelsea Boots",
];
const COLOURS: [&str; 3] = ["Black", "Heather Grey", "Deep Navy"];
const SIZES: [&str; 4] = ["S", "M", "L", "XL"];

/// A kind of export, and the function that writes one with so many rows.
struct Export {
    name: &'static str,
    write: fn(usize) -> String,
}

pub fn run(criterion: &mut Criterion, model: &CompatibilityModel) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("export");
    let exports = [
        Export {
            name: "titles",
            write: titles,
        },
        Export {
            name: "shopify",
            write: shopify,
        },
        Export {
            name: "feed",
            write: feed,
        },
        Export {
            name: "rss",
            write: rss,
        },
    ];
    for export in exports {
        for rows in [10_000, 100_000] {
            criterion.bench_function(&format!("import/{}/{rows}", export.name), |bencher| {
                std::fs::write(&path, (export.write)(rows)).unwrap();
                bencher.iter_with_large_drop(|| {
                    let mut catalog = Catalog::open(&path).unwrap();
                    catalog.describe_labels(model.schema()).unwrap();
                    catalog
                });
            });
        }
    }
}

/// An item to a row, with only a title.
fn titles(rows: usize) -> String {
    let mut text = String::from("id,title\n");
    for row in 0..rows {
        let colour = COLOURS[row % 3];
        writeln!(
            text,
            "{row},Maker{row} Women's {colour} {}",
            TITLES[row % 5]
        )
        .unwrap();
    }
    text
}

/// Twelve rows to a product: three colours in four sizes.
fn shopify(rows: usize) -> String {
    let mut text = String::from(
        "Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option2 Name,Image Src,\
         Option1 Value,Option2 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,\
         Variant Inventory Policy,Variant Price\n",
    );
    let body = "<p>Cut for every day, and made to last.</p>\n".repeat(8);
    for row in 0..rows {
        let product = row / 12;
        write!(text, "product-{product},").unwrap();
        if row % 12 == 0 {
            let title = TITLES[product % 5];
            let kind = TYPES[product % 5];
            write!(
                text,
                "{title},\"{body}\",Maker,{kind},\"new, sale\",true,Color,Size,"
            )
            .unwrap();
            write!(text, "https://shop.example/{product}.jpg,").unwrap();
        } else {
            text.push_str(",,,,,,,,,");
        }
        let colour = COLOURS[row / 4 % 3];
        writeln!(
            text,
            "{colour},{},S{row},shopify,{},deny,49.00",
            SIZES[row % 4],
            row % 7
        )
        .unwrap();
    }
    text
}

/// A feed's fields for one row. Every row is an item of its own, which is the slowest case.
fn feed_fields(row: usize) -> [(&'static str, String); 11] {
    [
        ("id", row.to_string()),
        ("item_group_id", "N/A".into()),
        ("title", format!("Maker{row} {}", TITLES[row % 5])),
        ("product_type", TYPES[row % 5].into()),
        ("color", COLOURS[row % 3].into()),
        ("size", SIZES[row % 4].into()),
        ("material", "60% cotton 40% linen".into()),
        ("gender", "unisex".into()),
        ("price", "49.00 EUR".into()),
        ("availability", "in stock".into()),
        ("image_link", format!("https://shop.example/{row}.jpg")),
    ]
}

fn feed(rows: usize) -> String {
    let mut text = feed_fields(0).map(|(name, _)| name).join("\t");
    for row in 0..rows {
        text.push('\n');
        text += &feed_fields(row).map(|(_, value)| value).join("\t");
    }
    text
}

fn rss(rows: usize) -> String {
    let mut text = String::from("<rss xmlns:g=\"http://base.google.com/ns/1.0\"><channel>\n");
    for row in 0..rows {
        text.push_str("<item>\n");
        for (name, value) in feed_fields(row) {
            let value = value.replace('&', "&amp;").replace('>', "&gt;");
            writeln!(text, "<g:{name}>{value}</g:{name}>").unwrap();
        }
        text.push_str("</item>\n");
    }
    text + "</channel></rss>\n"
}
